import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { useState } from "react";
import { useNavigate } from "react-router";
import { api, unwrap } from "@/api/client";
import { casesQuery, queryClient } from "@/api/queries";
import { Button, Confirm, ErrorNotice, toast } from "@/ui";
import { versionQuery } from "./queries";

/** Deletes a version of a case after a confirmation. The server decides who may. */
export function DeleteVersion({ slug, version }: { slug: string; version: string }) {
  const navigate = useNavigate();
  const [isConfirming, setIsConfirming] = useState(false);
  const remove = useMutation({
    mutationFn: async () => {
      await unwrap(api.DELETE("/test-cases/{slug}/versions/{version}", { params: { path: { slug, version } } }));
      await queryClient.invalidateQueries({ queryKey: casesQuery.queryKey, refetchType: "all" });
      await navigate("/cases");
      queryClient.removeQueries({ queryKey: versionQuery(slug, version).queryKey });
      toast(`Deleted ${slug}@${version}.`);
    },
  });
  return (
    <>
      <Button variant="ghost" icon={Trash2} onPress={() => setIsConfirming(true)}>
        Delete
      </Button>
      {isConfirming && (
        <Confirm
          title={`Delete ${slug}@${version}?`}
          confirmLabel="Delete version"
          isPending={remove.isPending}
          onConfirm={() => remove.mutate()}
          onCancel={() => {
            setIsConfirming(false);
            remove.reset();
          }}
        >
          <p>
            Its files are deleted too, except those that another version uses. It can no longer be launched, and its
            version name cannot be given to other content.
          </p>
          <p>Its runs stay, and their workspaces and events may hold copies of its files.</p>
          <ErrorNotice error={remove.error} />
        </Confirm>
      )}
    </>
  );
}
