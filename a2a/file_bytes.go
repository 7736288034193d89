package a2a

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"net/http"

	pbv0 "github.com/a2aproject/a2a-go/a2apb"
)

// The protobuf of 0.3, which gRPC and HTTP+JSON carry, declares file_with_bytes
// as bytes: the file itself. a2a-go puts the file's base64 there.

// mendGRPCFiles takes a2a-go's base64 off the files of a 0.3 message.
func mendGRPCFiles(send *pbv0.SendMessageRequest) (err error) {
	for _, part := range send.GetRequest().GetParts() {
		if file, ok := part.GetFile().GetFile().(*pbv0.FilePart_FileWithBytes); ok {
			if file.FileWithBytes, err = base64.StdEncoding.AppendDecode(nil, file.FileWithBytes); err != nil {
				return err
			}
		}
	}
	return nil
}

// mendRESTFiles does the same on HTTP+JSON, where one layer of base64 stays, as JSON's form of bytes.
func mendRESTFiles(req *http.Request) (*http.Request, error) {
	if req.ContentLength == 0 {
		return req, nil
	}
	var document map[string]any
	decoder := json.NewDecoder(req.Body)
	decoder.UseNumber()
	if err := decoder.Decode(&document); err != nil {
		return nil, err
	}
	message, _ := document["message"].(map[string]any)
	parts, _ := message["content"].([]any)
	for _, part := range parts {
		members, _ := part.(map[string]any)
		file, _ := members["file"].(map[string]any)
		if twice, ok := file["fileWithBytes"].(string); ok {
			once, err := base64.StdEncoding.DecodeString(twice)
			if err != nil {
				return nil, err
			}
			file["fileWithBytes"] = string(once)
		}
	}
	body, err := json.Marshal(document)
	if err != nil {
		return nil, err
	}
	mended, err := http.NewRequestWithContext(req.Context(), req.Method, req.URL.String(), bytes.NewReader(body))
	if err == nil {
		mended.Header = req.Header
	}
	return mended, err
}
