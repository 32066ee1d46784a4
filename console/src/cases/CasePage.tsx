import { useQuery } from "@tanstack/react-query";
import { Play, Plus } from "lucide-react";
import { Link, useParams } from "react-router";
import { casesQuery } from "@/api/queries";
import type { Schemas } from "@/api/types";
import { moment, plural } from "@/format/text";
import { Card, Facts, LinkButton, Loaded, Notice, PageHeader } from "@/ui";
import { DeleteVersion } from "./DeleteVersion";
import { FileList } from "./FileList";
import { casePath, versionQuery } from "./queries";

interface Props {
  content: Schemas["CaseVersion"];
}

function Content({ content }: Props) {
  const { prompt, files, specs, solution, variants = [], checks = [] } = content;
  return (
    <div className="stack">
      <Card title="Prompt">
        <pre>{prompt}</pre>
      </Card>
      {specs && (
        <Card title="Specs">
          <FileList files={specs} />
        </Card>
      )}
      {files && (
        <Card title="Starting files">
          <FileList files={files} />
        </Card>
      )}
      {variants.map((variant) => (
        <Card key={variant.slug} title={`Variant ${variant.slug}`}>
          {variant.prompt ? <pre>{variant.prompt}</pre> : <p className="muted">It keeps the prompt.</p>}
          <FileList files={variant.specs} />
        </Card>
      ))}
      <Card
        title="Checks"
        description="They run after the agent has ended. The weight passed over the total is the score."
      >
        {checks.length === 0 && <Notice tone="warning">There are none, so its runs get no score.</Notice>}
        {checks.map((check) => (
          <div className="stack stack-tight" key={check.name}>
            <div className="row">
              <h3 className="grow">{check.name}</h3>
              <span className="muted small">
                Weight {check.weight ?? 1}
                {check.timeoutSecs && ` · ${plural(check.timeoutSecs, "second")}`}
              </span>
            </div>
            <pre>{check.command}</pre>
            {check.report && (
              <p className="muted small">
                Report: <code>{check.report}</code>
              </p>
            )}
            <FileList files={check.files} />
          </div>
        ))}
      </Card>
      {solution && (
        <Card title="Solution" description="It validates the case on each runner. The agent never sees it.">
          <FileList files={solution} />
        </Card>
      )}
    </div>
  );
}

function About({ content }: Props) {
  const { slug, version, init, network, maxRuntimeSeconds, createdAt, createdBy, editable, keepProcesses, resources } =
    content;
  const versions = useQuery(casesQuery).data?.find((summary) => summary.slug === slug)?.versions ?? [version];
  const links = versions.toReversed().map((other) =>
    other === version ? (
      <strong key={other}>{other}</strong>
    ) : (
      <Link key={other} to={casePath({ slug, version: other })}>
        {other}
      </Link>
    ),
  );
  return (
    <Card title="About">
      <Facts
        facts={{
          Versions: <div className="row">{links}</div>,
          Added: moment(createdAt),
          "Added by": createdBy,
          Network: network ? "Allowed" : "Blocked",
          "Time limit": maxRuntimeSeconds ? plural(maxRuntimeSeconds, "second") : "The default",
          ...(resources?.cpus && { Processors: String(resources.cpus) }),
          ...(resources?.memoryMb && { Memory: `${resources.memoryMb} MiB` }),
          ...(resources?.diskMb && { Disk: `${resources.diskMb} MiB` }),
          ...(keepProcesses && { Processes: "Kept running for the checks" }),
          ...(editable && { "Editable test files": <code>{editable.join(", ")}</code> }),
          ...(init && { "Setup command": <code>{init}</code> }),
        }}
      />
    </Card>
  );
}

/** /cases/:slug/:version */
export function Component() {
  const { slug = "", version = "" } = useParams();
  const query = useQuery(versionQuery(slug, version));
  const search = new URLSearchParams({ case: slug, version }).toString();
  const actions = (
    <>
      <DeleteVersion slug={slug} version={version} />
      <LinkButton icon={Plus} to={`/cases/new?${search}`}>
        Add a version
      </LinkButton>
      <LinkButton variant="primary" icon={Play} to={`/new-run?${search}`}>
        Run
      </LinkButton>
    </>
  );
  return (
    <div className="page">
      <PageHeader
        title={query.data?.name ?? slug}
        description={`${slug} · ${version}`}
        back={{ to: "/cases", label: "Test cases" }}
        actions={query.data && actions}
      />
      <Loaded query={query}>
        {(content) => (
          <div className="split">
            <Content content={content} />
            <About content={content} />
          </div>
        )}
      </Loaded>
    </div>
  );
}
