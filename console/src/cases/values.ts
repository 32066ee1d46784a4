import { ApiError } from "@/api/error";
import type { Defect, Schemas } from "@/api/types";

type Files = NonNullable<Schemas["CaseWrite"]["files"]>;

/** One file in the form: an upload if it has a digest, and otherwise text. */
export interface FileRow {
  path: string;
  text: string;
  sha256: string;
  executable: boolean;
}

/** A file with nothing filled in. */
export const blankFile: FileRow = { path: "", text: "", sha256: "", executable: false };

function rowsOf(files: Files = {}): FileRow[] {
  return Object.entries(files).map(([path, file]) => ({
    ...blankFile,
    path,
    ...(typeof file === "string" ? { text: file } : file),
  }));
}

/** The form of a check. */
export function checkValues({
  name = "",
  command = "",
  weight,
  timeoutSecs,
  report = "",
  files,
}: Partial<Schemas["Check"]>) {
  return { name, command, weight: weight ?? null, timeoutSecs: timeoutSecs ?? null, report, files: rowsOf(files) };
}

/** The form of a variant. */
export function variantValues({ slug = "", prompt = "", specs }: Partial<Schemas["Variant"]>) {
  return { slug, prompt, specs: rowsOf(specs) };
}

/** The form of the version after `from`, or of a new case. */
export function valuesAfter(from: Partial<Schemas["CaseVersion"]>) {
  return {
    slug: from.slug ?? "",
    version: from.version?.replace(/\d*$/, (digits) => (digits ? String(Number(digits) + 1) : "-2")) ?? "v1",
    name: from.name ?? "",
    prompt: from.prompt ?? "",
    init: from.init ?? "",
    network: from.network ?? false,
    maxRuntimeSeconds: from.maxRuntimeSeconds ?? null,
    keepProcesses: from.keepProcesses ?? false,
    resources: {
      cpus: from.resources?.cpus ?? null,
      memoryMb: from.resources?.memoryMb ?? null,
      diskMb: from.resources?.diskMb ?? null,
    },
    editable: (from.editable ?? []).join("\n"),
    solution: rowsOf(from.solution),
    files: rowsOf(from.files),
    specs: rowsOf(from.specs),
    variants: (from.variants ?? []).map(variantValues),
    checks: (from.checks ?? []).map(checkValues),
  };
}

/** The case form's fields. */
export type CaseValues = ReturnType<typeof valuesAfter>;

type OptionalKey = "editable" | "solution" | "resources";

/** A draft that the browser has stored may lack some fields. */
type DraftValues = Omit<CaseValues, OptionalKey> & Partial<Pick<CaseValues, OptionalKey>>;

/** The body to send. It throws for what a request cannot express: a blank part of its address, or one path twice. */
export function bodyOf(values: DraftValues): Schemas["CaseWrite"] {
  const defects: Defect[] = (["slug", "version"] as const)
    .filter((key) => /^\.*$/.test(values[key].trim()))
    .map((key) => ({ locus: key, code: "blank", message: `Give the test case a ${key}.` }));
  function filesOf(rows: FileRow[], at: string): Files {
    const files = new Map<string, Files[string]>();
    for (const { path, text, sha256, executable } of rows) {
      if (files.has(path))
        defects.push({ locus: `${at}.${path}`, code: "repeated", message: "Two files have this path." });
      files.set(path, sha256 ? { sha256, executable } : text);
    }
    return Object.fromEntries(files);
  }
  const { editable = "", solution = [], resources } = values;
  const body = {
    ...values,
    maxRuntimeSeconds: values.maxRuntimeSeconds ?? undefined,
    resources: {
      cpus: resources?.cpus ?? undefined,
      memoryMb: resources?.memoryMb ?? undefined,
      diskMb: resources?.diskMb ?? undefined,
    },
    editable: editable.split("\n").filter((pattern) => pattern.trim() !== ""),
    solution: filesOf(solution, "solution"),
    files: filesOf(values.files, "files"),
    specs: filesOf(values.specs, "specs"),
    variants: values.variants.map((variant, index) => ({
      ...variant,
      specs: filesOf(variant.specs, `variants[${index}].specs`),
    })),
    checks: values.checks.map((check, index) => ({
      ...check,
      weight: check.weight ?? undefined,
      timeoutSecs: check.timeoutSecs ?? undefined,
      files: filesOf(check.files, `checks[${index}].files`),
    })),
  };
  if (defects.length > 0)
    throw new ApiError(422, { code: "unprocessable", message: "The test case is not complete.", defects });
  return body;
}

/** Turns the path of a file's defect, such as files.src/a.c, into that of its row's control. */
export function controlPath(values: DraftValues, place: string): string {
  if (place.startsWith("editable[")) return "editable";
  const { solution = [] } = values;
  const lists = [
    { at: "solution", rows: solution },
    { at: "files", rows: values.files },
    { at: "specs", rows: values.specs },
    ...values.variants.map(({ specs }, index) => ({ at: `variants[${index}].specs`, rows: specs })),
    ...values.checks.map(({ files }, index) => ({ at: `checks[${index}].files`, rows: files })),
  ];
  for (const { at, rows } of lists) {
    const index = rows.findLastIndex(({ path }) => `${at}.${path}` === place);
    if (index >= 0) return `${at}[${index}].path`;
  }
  return place;
}
