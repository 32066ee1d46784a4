package tools

import (
	"context"

	"git.example/cabinet.git/runner/harness/hooks"
)

const maxEditBytes = 16 << 20

type writeArgs struct {
	Path     path   `json:"path" doc:"The file. A relative path starts at the workspace."`
	Contents string `json:"contents" doc:"The whole new text."`
}

func (k *Kit) writeTool() Tool {
	return New("write_file", "Write a whole file, replacing any that is there. Missing folders are created.", func(ctx context.Context, args writeArgs) Result {
		name := string(args.Path)
		return k.write(ctx, name, args.Contents, Done("Wrote %d bytes to %s.", len(args.Contents), k.shown(name)))
	})
}

type editArgs struct {
	Path      path   `json:"path" doc:"The file. A relative path starts at the workspace."`
	OldString string `json:"old_string" doc:"The text to replace, exactly as it stands, whitespace included. It must occur once."`
	NewString string `json:"new_string" doc:"The text to put in its place."`
}

func (k *Kit) editTool() Tool {
	return New("edit_file", "Replace one piece of text in a file.", func(ctx context.Context, args editArgs) Result {
		name := string(args.Path)
		data, failure := k.readWhole(ctx, name, "edited")
		if failure != nil {
			return *failure
		}
		edited, failure := ReplaceOnce(string(data), args.OldString, args.NewString, k.shown(name))
		if failure != nil {
			return *failure
		}
		return k.write(ctx, name, edited, Done("Edited %s.", k.shown(name)))
	})
}

func (k *Kit) write(ctx context.Context, name, contents string, success Result) Result {
	absolute := k.box.Abs(name)
	return k.guarded(ctx, hooks.PreWrite(absolute, contents), func() Result {
		if err := k.box.WriteFile(ctx, name, []byte(contents), 0o644); err != nil {
			return fileFailure(err)
		}
		return success
	}, func(ok bool) hooks.Event { return hooks.PostWrite(absolute, contents, ok) })
}
