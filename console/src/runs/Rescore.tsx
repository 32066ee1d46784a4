import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { RefreshCw } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, unwrap } from "@/api/client";
import type { Schemas } from "@/api/types";
import { Button, Dialog, ErrorNotice, Loaded, Notice, Select, Table, type Column } from "@/ui";
import { useManages } from "./Cancel";
import { caseOf } from "./figures";

type Launch = Schemas["LaunchProgress"];

const maxSkippedShown = 10;

const columns: Column<Schemas["RescoreCase"]>[] = [
  {
    header: "Test case",
    cell: ({ slug, fromVersion, variant }) => caseOf({ testCaseSlug: slug, testCaseVersion: fromVersion, variant }),
  },
  { header: "Against", cell: ({ toVersion }) => toVersion },
  { header: "To rescore", align: "end", cell: ({ jobs }) => jobs },
  { header: "Up to date", align: "end", cell: ({ upToDate }) => upToDate },
];

function Plan({ plan: { cases, skipped, jobs, inProgress } }: { plan: Schemas["RescorePlan"] }) {
  return (
    <>
      <Table label="Cases" columns={columns} rows={cases} rowKey={(c) => `${c.slug}@${c.fromVersion}:${c.variant}`} />
      {inProgress && <Notice tone="neutral">This rescore is already in progress.</Notice>}
      {jobs === 0 && <Notice tone="neutral">No run needs a rescore. Push the case as a new version first.</Notice>}
      {skipped.length > 0 && (
        <Notice tone="warning" title={`Runs that cannot be rescored: ${skipped.length}`}>
          {skipped.slice(0, maxSkippedShown).map(({ runId, message }) => (
            <p key={runId}>
              <code>{runId}</code> {message}
            </p>
          ))}
        </Notice>
      )}
    </>
  );
}

function VersionSelect({ slug, ...props }: { slug: string; value: string; onChange: (version: string) => void }) {
  const { data } = useQuery({
    queryKey: ["cases", "summary", slug],
    queryFn: () => unwrap(api.GET("/test-cases/{slug}/versions", { params: { path: { slug } } })),
  });
  const versions = (data?.versions ?? []).map((id) => ({ id, label: id }));
  return <Select label="Version" options={[{ id: "", label: "Newest" }, ...versions]} {...props} />;
}

function RescoreDialog({ launch, onClose }: { launch: Launch; onClose: () => void }) {
  const navigate = useNavigate();
  const [{ slug, version }, setChoice] = useState({ slug: "", version: "" });
  const postRescore = (body: Schemas["RescoreRequest"]) =>
    unwrap(api.POST("/gg/launches/{id}/rescore", { params: { path: { id: launch.id } }, body }));
  const cases = slug === "" ? [] : [{ slug, version }];
  const plan = useQuery({
    queryKey: ["rescore", launch.id, cases],
    queryFn: () => postRescore({ cases, dryRun: true }),
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const rescore = useMutation({
    mutationFn: () => postRescore({ cases }),
    onSuccess: async ({ launchId }) => {
      onClose();
      if (launchId) await navigate(`/launches/${launchId}`);
    },
  });
  const actions = (
    <>
      <Button onPress={onClose}>Cancel</Button>
      <Button
        variant="primary"
        isDisabled={!plan.data?.jobs || plan.isPlaceholderData}
        isPending={rescore.isPending}
        onPress={() => rescore.mutate()}
      >
        Rescore runs
      </Button>
    </>
  );
  const slugs = [...new Set(launch.cases.map((c) => c.slug))].map((id) => ({ id, label: id }));
  return (
    <Dialog title="Rescore this launch?" onClose={onClose} actions={actions}>
      <p>The stored workspaces are scored against newer checks. No model is called, and first scores are kept.</p>
      <Select
        label="Test case"
        options={[{ id: "", label: "All, each at its newest version" }, ...slugs]}
        value={slug}
        onChange={(chosen) => setChoice({ slug: chosen, version: "" })}
      />
      {slug !== "" && (
        <VersionSelect slug={slug} value={version} onChange={(chosen) => setChoice({ slug, version: chosen })} />
      )}
      <Loaded query={plan}>{(loaded) => <Plan plan={loaded} />}</Loaded>
      <ErrorNotice error={rescore.error} />
    </Dialog>
  );
}

/** Rescores a launch's runs, after showing what that would do. */
export function Rescore({ launch }: { launch: Launch }) {
  const [isOpen, setIsOpen] = useState(false);
  if (!useManages(launch.account)) return null;
  return (
    <>
      <Button icon={RefreshCw} onPress={() => setIsOpen(true)}>
        Rescore
      </Button>
      {isOpen && <RescoreDialog launch={launch} onClose={() => setIsOpen(false)} />}
    </>
  );
}
