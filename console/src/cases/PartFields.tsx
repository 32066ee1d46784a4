import { Plus, Trash2 } from "lucide-react";
import { useFieldArray, type Control } from "react-hook-form";
import { NumberControl, TextAreaControl, TextControl } from "@/editing/controls";
import { Button, Card } from "@/ui";
import { FileFields } from "./FileFields";
import { checkValues, variantValues, type CaseValues } from "./values";

interface Props {
  control: Control<CaseValues>;
}

/** The checks that score a run. */
export function CheckFields({ control }: Props) {
  const { fields, append, remove } = useFieldArray({ control, name: "checks" });
  const add = (
    <Button size="small" icon={Plus} onPress={() => append(checkValues({}))}>
      Add check
    </Button>
  );
  return (
    <Card
      title="Checks"
      description="Commands that run after the agent has ended. Each that succeeds earns its weight."
      actions={add}
    >
      {fields.length > 0 &&
        fields.map(({ id }, index) => (
          <fieldset className="stack part" key={id} aria-label={`Check ${index + 1}`}>
            <div className="field-row">
              <TextControl control={control} name={`checks.${index}.name`} label="Name" />
              <NumberControl control={control} name={`checks.${index}.weight`} label="Weight" placeholder="1" />
              <NumberControl
                control={control}
                name={`checks.${index}.timeoutSecs`}
                label="Timeout"
                placeholder="600"
                unit="seconds"
              />
              <Button
                variant="ghost"
                icon={Trash2}
                aria-label={`Remove check ${index + 1}`}
                onPress={() => remove(index)}
              />
            </div>
            <TextAreaControl control={control} name={`checks.${index}.command`} label="Command" rows={2} mono />
            <TextControl
              control={control}
              name={`checks.${index}.report`}
              label="Report"
              placeholder="Not needed for a known test runner"
              mono
              description="The path or glob pattern of the JUnit XML, CTRF or TAP files that the command writes."
            />
            <FileFields control={control} name={`checks.${index}.files`} noun="hidden file" />
          </fieldset>
        ))}
    </Card>
  );
}

/** The other ways in which the task is posed. */
export function VariantFields({ control }: Props) {
  const { fields, append, remove } = useFieldArray({ control, name: "variants" });
  const add = (
    <Button size="small" icon={Plus} onPress={() => append(variantValues({}))}>
      Add variant
    </Button>
  );
  return (
    <Card
      title="Variants"
      description="Other ways to pose the same task. The variant base always exists."
      actions={add}
    >
      {fields.length > 0 &&
        fields.map(({ id }, index) => (
          <fieldset className="stack part" key={id} aria-label={`Variant ${index + 1}`}>
            <div className="field-row">
              <TextControl control={control} name={`variants.${index}.slug`} label="Slug" mono />
              <Button
                variant="ghost"
                icon={Trash2}
                aria-label={`Remove variant ${index + 1}`}
                onPress={() => remove(index)}
              />
            </div>
            <TextAreaControl
              control={control}
              name={`variants.${index}.prompt`}
              label="Prompt"
              placeholder="The same as the case’s"
              rows={3}
            />
            <FileFields control={control} name={`variants.${index}.specs`} noun="spec" />
          </fieldset>
        ))}
    </Card>
  );
}
