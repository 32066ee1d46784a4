package localaws

import (
	"context"
	"unicode/utf8"

	"git.example/cabinet.git/shared/platform"
)

type attribute struct {
	S string `json:",omitzero"`
	B []byte `json:",omitzero"`
}

type attributes map[string]attribute

func (a attributes) key(table platform.TableName) platform.Key {
	return table.Key(a[platform.PartitionAttribute].S, a[platform.SortAttribute].S)
}

func keyAttributes(key platform.Key) attributes {
	return attributes{platform.PartitionAttribute: {S: key.Partition}, platform.SortAttribute: {S: key.Sort}}
}

// present returns the items that exist.
func present(items []platform.Item) (found []attributes) {
	for _, item := range items {
		if item.Rev == platform.Absent {
			continue
		}
		stored := keyAttributes(item.Key)
		stored["r"], stored["d"] = attribute{S: string(item.Rev)}, attribute{B: item.Data}
		if utf8.Valid(item.Data) {
			stored["d"] = attribute{S: string(item.Data)}
		}
		found = append(found, stored)
	}
	return found
}

type tableRequest struct {
	TableName                    platform.TableName
	Key, Item, ExclusiveStartKey attributes
	ConditionExpression          string
	ExpressionAttributeValues    attributes
	ScanIndexForward             bool
	Limit                        int
}

func (f Handler) getItem(ctx context.Context, in tableRequest) (any, error) {
	items, err := f.Table.Get(ctx, in.Key.key(in.TableName))
	if found := present(items); len(found) > 0 {
		return object{"Item": found[0]}, err
	}
	return object{}, err
}

func (f Handler) batchGetItem(ctx context.Context, in request) (any, error) {
	var keys []platform.Key
	for table, wanted := range in.RequestItems {
		for _, key := range wanted.Keys {
			keys = append(keys, key.key(platform.TableName(table)))
		}
	}
	items, err := f.Table.Get(ctx, keys...)
	byTable := map[platform.TableName][]attributes{}
	for i, item := range items {
		byTable[item.Key.Table] = append(byTable[item.Key.Table], present(items[i:i+1])...)
	}
	return object{"Responses": byTable}, err
}

func (f Handler) query(ctx context.Context, in tableRequest) (any, error) {
	values := in.ExpressionAttributeValues
	r := platform.Range{Table: in.TableName, Partition: values[":partition"].S, After: values[":after"].S, Descending: !in.ScanIndexForward, Limit: in.Limit}
	page, err := f.Table.Query(ctx, r)
	reply := object{"Items": present(page.Items)}
	if page.Next != "" {
		reply["LastEvaluatedKey"] = keyAttributes(r.Table.Key(r.Partition, page.Next))
	}
	return reply, err
}

func (f Handler) scan(ctx context.Context, in tableRequest) (any, error) {
	items, next, err := f.Scanner.ScanTable(ctx, in.ExclusiveStartKey.key(in.TableName))
	reply := object{"Items": present(items)}
	if next != nil {
		reply["LastEvaluatedKey"] = keyAttributes(*next)
	}
	return reply, err
}

func (f Handler) commit(ctx context.Context, steps ...map[string]tableRequest) error {
	var writes []platform.Write
	for _, step := range steps {
		for kind, in := range step {
			write := platform.Delete(in.Key.key(in.TableName))
			switch data := in.Item["d"]; kind {
			case "Put":
				write = platform.Write{Item: platform.Item{Key: in.Item.key(in.TableName), Rev: platform.Rev(in.Item["r"].S), Data: append(data.B, data.S...)}}
			case "ConditionCheck":
				write.Action = platform.CheckItem
			}
			if in.ConditionExpression != "" {
				write = write.If(platform.Rev(in.ExpressionAttributeValues[":expected"].S))
			}
			writes = append(writes, write)
		}
	}
	return f.Table.Commit(ctx, writes...)
}
