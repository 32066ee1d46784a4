import { useMutation } from "@tanstack/react-query";
import { FilePlus, Upload, X } from "lucide-react";
import { FileTrigger } from "react-aria-components";
import { useFieldArray, type Control } from "react-hook-form";
import { SwitchControl, TextAreaControl, TextControl } from "@/editing/controls";
import { Button, ErrorNotice } from "@/ui";
import { upload } from "./uploads";
import { blankFile, type CaseValues } from "./values";

/** The key of the mutations that upload, for which a save has to wait. */
export const uploadKey = ["upload"];

interface Props {
  control: Control<CaseValues>;
  name: "files" | "specs" | "solution" | `variants.${number}.specs` | `checks.${number}.files`;
  /** What one of these files is called. */
  noun: string;
}

/** A list of files, each written in place or uploaded. */
export function FileFields({ control, name, noun }: Props) {
  const { fields, append, remove } = useFieldArray({ control, name });
  const send = useMutation({
    mutationKey: uploadKey,
    mutationFn: async (chosen: File[]) => {
      for (const file of chosen) append({ ...blankFile, path: file.name, sha256: await upload(file) });
    },
  });
  return (
    <>
      {fields.map(({ id, sha256 }, index) => (
        <fieldset className="stack stack-tight" key={id} aria-label={`${noun} ${index + 1}`}>
          <div className="field-row">
            <TextControl
              control={control}
              name={`${name}.${index}.path`}
              hideLabel
              label="Path"
              placeholder="Path, such as src/main.py"
              mono
            />
            <Button variant="ghost" icon={X} aria-label={`Remove ${noun} ${index + 1}`} onPress={() => remove(index)} />
          </div>
          {sha256 ? (
            <div className="row">
              <SwitchControl control={control} name={`${name}.${index}.executable`} label="Executable" />
              <span className="muted small">Uploaded as {sha256.slice(0, 12)}</span>
            </div>
          ) : (
            <TextAreaControl
              control={control}
              name={`${name}.${index}.text`}
              hideLabel
              label="Content"
              placeholder="Content"
              mono
            />
          )}
        </fieldset>
      ))}
      <ErrorNotice error={send.error} />
      <div className="row">
        <Button size="small" icon={FilePlus} onPress={() => append(blankFile)}>
          Write a {noun}
        </Button>
        <FileTrigger allowsMultiple onSelect={(chosen) => send.mutate([...(chosen ?? [])])}>
          <Button size="small" icon={Upload} isPending={send.isPending}>
            Upload {noun}s
          </Button>
        </FileTrigger>
      </div>
    </>
  );
}
