import { useQuery } from "@tanstack/react-query";
import { useParams } from "react-router";
import { api, unwrap } from "@/api/client";
import type { Schemas } from "@/api/types";
import { count, moment, percent, plural } from "@/format/text";
import { Message, Notice } from "@/ui";
import { Restart, Retry, Stop } from "../actions";
import { byId, combinationOf, pollEvery, recordQuery, type Study } from "../api";
import { Budget, Headline, Progress, StatusBadge } from "../parts";
import { Spend } from "../Spend";
import { StudyPage } from "../StudyPage";
import { ladderStatus, memberName } from "../words";
import { Climb } from "./Climb";

type Live = Schemas["LadderProgress"];

const isRunning = (progress: Live | undefined) => Boolean(progress?.dispatch && !progress.dispatch.endedAt);

function gateSentence({ minScore = 0, threshold }: Schemas["Gate"]): string {
  const needed =
    threshold?.fraction === undefined
      ? plural(threshold?.runs ?? 0, "run")
      : `${percent(threshold.fraction)} of its runs`;
  return `To pass a rung, a climber needs ${needed} with a score of at least ${percent(minScore)}.`;
}

function Notices({
  study,
  progress: { dispatch, climbers },
  editedAt,
}: {
  study: Study;
  progress: Live;
  editedAt?: string;
}) {
  const outdatedCount = climbers.flatMap(({ slots }) => slots).filter(({ cell }) => cell?.outdated).length;
  return (
    <>
      {outdatedCount > 0 && (
        <Notice tone="warning" actions={<Restart study={study}>Restart outdated</Restart>}>
          There are runs of an earlier configuration in {plural(outdatedCount, "cell")}. To measure the current one,
          restart them and run the ladder again.
        </Notice>
      )}
      {dispatch?.trouble && (
        <Notice tone="danger" title="The last top-up failed">
          <Message text={dispatch.trouble} />
        </Notice>
      )}
      {climbers.map((climber) => {
        const { key, blocked, status, unlaunchable } = climber;
        const reason = blocked?.reason ?? (status === "pending" && unlaunchable);
        const retry = (blocked?.kind === "failing" || blocked?.kind === "unlaunchable") && (
          <Retry study={study} choice={{ combination: combinationOf(climber) }}>
            Retry
          </Retry>
        );
        return (
          reason && (
            <Notice key={key} tone="warning" title={`${memberName(climber)} cannot go on`} actions={retry}>
              <Message text={reason} />
            </Notice>
          )
        );
      })}
      {dispatch && Date.parse(editedAt ?? "") > Date.parse(dispatch.startedAt) && (
        <Notice>
          This is the ladder as it was when it was started. Your later edits apply the next time that you run it.
        </Notice>
      )}
    </>
  );
}

/** /studies/ladders/:id */
export function Component() {
  const { id = "" } = useParams();
  const study: Study = { kind: "ladders", id };
  const record = useQuery(recordQuery("ladders", id)).data;
  const live = useQuery({
    queryKey: ["studies", "ladders", id, "progress"],
    queryFn: () => unwrap(api.GET("/ladders/{id}/progress", byId(id))),
    refetchInterval: ({ state }) => pollEvery(isRunning(state.data)),
  });
  const gate = live.data?.dispatch?.gate ?? record?.value.gate;
  const controls = (progress: Live) =>
    isRunning(progress) ? (
      <Stop
        verb="Stop"
        noun="ladder"
        stop={(cancelRunning) => unwrap(api.POST("/ladders/{id}/stop", { ...byId(id), body: { cancelRunning } }))}
      />
    ) : (
      <Spend
        study={study}
        verb="Run"
        sequel="Every climber starts from the lowest rung, and runs that exist already count. Nothing is launched above a rung that it fails."
        start={() => unwrap(api.POST("/ladders/{id}/run", byId(id))).then(() => "The climbers have started.")}
      />
    );
  return (
    <StudyPage {...{ study, record, live }} description={gate && gateSentence(gate)} actions={controls}>
      {(progress) => {
        const { dispatch, climbers } = progress;
        return (
          <>
            <Headline
              facts={{
                Status: <StatusBadge status={ladderStatus(dispatch?.status)} />,
                ...(dispatch && {
                  "Runs done or spared": <Progress {...dispatch.runs} />,
                  "In flight": count(dispatch.runs.inFlight),
                  "At the top": (
                    <>
                      {climbers.filter(({ status }) => status === "completed").length}{" "}
                      <span className="muted">of {climbers.length}</span>
                    </>
                  ),
                  Started: moment(dispatch.startedAt),
                }),
                Budget: <Budget {...progress} />,
              }}
            />
            <Notices {...{ study, progress }} editedAt={record?.value.updatedAt} />
            <Climb {...{ study, progress }} />
          </>
        );
      }}
    </StudyPage>
  );
}
