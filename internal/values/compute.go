package values

import (
	"context"
	"errors"

	"github.com/reachflow/reachflow/internal/fault"
	"github.com/reachflow/reachflow/internal/plan"
	"github.com/reachflow/reachflow/internal/protocol"
)

// Evaluate does an evaluation that reads or gives large values. It returns an
// error only if a repeat may work.
func (v *Values) Evaluate(ctx context.Context, e protocol.Evaluation) (protocol.Evaluated, error) {
	if e.Template.IsZero() && e.Data.Size() > MaxBytes {
		return protocol.Evaluated{Error: plan.Errorf(plan.TooLarge, "the outputs add up to %d bytes, past the limit of %d MiB", e.Data.Size(), MaxBytes>>20)}, nil
	}
	var result protocol.Evaluated
	data, err := e.Compute(func(part protocol.Value) (any, error) { return v.Decode(ctx, e.Namespace, part) }, plan.Template.EvalLarge)
	if err == nil && e.Store {
		result.Value, err = v.put(ctx, e.Namespace, data)
	} else if err == nil {
		result.Value, err = v.Keep(ctx, e.Namespace, data)
	}
	result.Error, err = Failure(err)
	return result, err
}

// Validate checks a step's output. It returns an error only if a repeat may work.
func (v *Values) Validate(ctx context.Context, check protocol.Validation) (result protocol.Evaluated, _ error) {
	output, err := v.Decode(ctx, check.Namespace, check.Value)
	if err == nil {
		result.Error = plan.Misfit(plan.InvalidOutput, "the output does not fit the step's output_schema", check.Schema.Validate(output))
		return result, nil
	}
	result.Error, err = Failure(err)
	return result, err
}

// Slice returns the next items of a stored list. It returns an error only if a repeat may work.
func (v *Values) Slice(ctx context.Context, s protocol.Slice) (protocol.Sliced, error) {
	sliced, err := v.slice(ctx, s)
	sliced.Error, err = Failure(err)
	return sliced, err
}

func (v *Values) slice(ctx context.Context, s protocol.Slice) (protocol.Sliced, error) {
	decoded, err := v.Decode(ctx, s.Namespace, s.List)
	if err != nil {
		return protocol.Sliced{}, err
	}
	list, ok := decoded.([]any)
	if !ok {
		return protocol.Sliced{}, errors.New("foreach takes a list, but was given a large value of another type")
	}
	const wrapping, handle = 10, 128
	sliced := protocol.Sliced{Total: len(list)}
	for i, size := s.From, 0; i < len(list) && size < protocol.InlineLimit; i++ {
		data, err := plan.Encode(list[i])
		if err != nil {
			return protocol.Sliced{}, err
		}
		item, err := v.Keep(ctx, s.Namespace, data)
		if err != nil {
			return protocol.Sliced{}, err
		}
		sliced.Items = append(sliced.Items, item)
		if size += len(item.Data) + wrapping; item.Handle != nil {
			size += handle
		}
	}
	return sliced, nil
}

// Failure sorts an error of this package into a step's failure, or one that a repeat may mend.
func Failure(err error) (failure *plan.Error, passing error) {
	switch {
	case err == nil:
		return nil, nil
	case fault.Passing(err):
		return nil, err
	case errors.Is(err, fault.TooLarge):
		return plan.AsError(err, plan.TooLarge), nil
	}
	return plan.AsError(err, plan.Expression), nil
}
