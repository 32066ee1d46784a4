import { useMutation, useQuery } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, unwrap } from "@/api/client";
import { queryClient } from "@/api/queries";
import { Button, Confirm, ErrorNotice, LinkButton, toast } from "@/ui";
import { CancelRun, useManages } from "./Cancel";
import { LaunchAgain } from "./LaunchAgain";
import { ifFound, type Run } from "./queries";
import { hasEnded, runPath } from "./states";

/** Offers to curate a run's model, if the catalog has no entry for it. */
function AddModel({ runId }: { runId: string }) {
  const { data: alias } = useQuery({
    queryKey: ["models", "seed", runId],
    queryFn: async () => {
      const [first] = (await unwrap(api.GET("/models/seed", { params: { query: { runId } } }))).aliases;
      if (!first) return null;
      const known = await ifFound(unwrap(api.GET("/models/lookup", { params: { query: { id: first.slug } } })));
      return known?.curated ? null : first;
    },
  });
  return (
    alias && (
      <LinkButton
        icon={Plus}
        to={`/models/_new?${new URLSearchParams({ id: alias.slug, family: alias.harnessFamily }).toString()}`}
      >
        Add this model
      </LinkButton>
    )
  );
}

function Delete({ id, rescoreOf }: { id: string; rescoreOf?: string }) {
  const navigate = useNavigate();
  const [asking, setAsking] = useState(false);
  const noun = rescoreOf ? "rescore" : "run";
  const remove = useMutation({
    mutationFn: () => unwrap(api.DELETE("/runs/{id}", { params: { path: { id } } })),
    onSuccess: async () => {
      toast(`Deleted the ${noun}.`);
      await navigate(rescoreOf ? runPath(rescoreOf) : "/runs");
      await queryClient.resetQueries({ queryKey: ["launches"] });
    },
  });
  return (
    <>
      <Button icon={Trash2} aria-label={`Delete ${noun}`} onPress={() => setAsking(true)} />
      {asking && (
        <Confirm
          title={`Delete this ${noun}?`}
          confirmLabel={`Delete ${noun}`}
          isPending={remove.isPending}
          onConfirm={() => remove.mutate()}
          onCancel={() => setAsking(false)}
        >
          <p>
            {rescoreOf
              ? "Its record is removed for everyone, and reports use the run’s other scores."
              : "Its record, events and files are removed for everyone, and it no longer counts in any figure."}
          </p>
          <ErrorNotice error={remove.error} />
        </Confirm>
      )}
    </>
  );
}

/** What can be done with a run as it stands. */
export function RunActions({ id, run: { job, record } }: { id: string; run: Run }) {
  const manages = useManages(record?.account);
  return (
    <>
      {record && <AddModel runId={id} />}
      {job && (hasEnded(job.state) ? !job.rescoreOf && <LaunchAgain jobId={id} /> : <CancelRun job={job} />)}
      {record && manages && <Delete id={id} rescoreOf={record.rescoreOf} />}
    </>
  );
}
