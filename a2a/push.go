package a2a

import (
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"

	sdk "github.com/a2aproject/a2a-go/v2/a2a"
	"github.com/a2aproject/a2a-go/v2/a2aclient"
)

const (
	// pushConfigID is the same every time, so that asking again replaces the address.
	pushConfigID = "reachflow"
	// maxNotificationBytes is how much is read to see whether a notification is only progress.
	maxNotificationBytes = 1 << 20
)

// Notify asks the agent to post to url, with token, whenever the task changes.
// The task may have changed before the agent agreed: Get it afterwards.
func (c *Client) Notify(ctx context.Context, at Endpoint, taskID, url, token string) error {
	_, err := c.result(ctx, at, func(t a2aclient.Transport, p a2aclient.ServiceParams) error {
		_, err := t.CreateTaskPushConfig(ctx, p, &sdk.PushConfig{
			Tenant: at.Tenant, TaskID: sdk.TaskID(taskID), ID: pushConfigID, URL: url,
			// An agent honours one of the two, or both.
			Token: token, Auth: &sdk.PushAuthInfo{Scheme: "Bearer", Credentials: token},
		})
		return err
	})
	return orContext(ctx, err)
}

// ReadNotification reads a push notification of either version. The token is
// for the caller to check. worthALook is false only if the notification plainly
// says that the work goes on; nothing else in it is to be relied on.
func ReadNotification(r *http.Request) (token string, worthALook bool) {
	if scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		token = strings.TrimSpace(value)
	}
	token = cmp.Or(r.Header.Get("A2A-Notification-Token"), r.Header.Get("X-A2A-Notification-Token"), token)
	body, err := io.ReadAll(io.LimitReader(r.Body, maxNotificationBytes))
	if err != nil {
		return token, true
	}
	event, err := parseEvent(body, Endpoint{})
	return token, err != nil || event.Artifact == nil && !event.Status.State.busy()
}
