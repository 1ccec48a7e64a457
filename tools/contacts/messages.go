package contacts

import (
	"context"

	"tilopay-mcp/tools"
	"tilopay-mcp/tools/merchant/message"
)

type messageList struct {
	Messages tools.List[message.Entry] `json:"messages"`
}

func listMessages(ctx context.Context, env *tools.Env, args listMessagesArgs) (messageList, error) {
	if args.Search == "" {
		return messageList{message.Log(env)}, nil
	}
	found, err := message.Search(ctx, env, args.Search)
	return messageList{tools.ListOf(found)}, err
}
