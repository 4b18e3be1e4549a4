import { yaml } from "@codemirror/lang-yaml";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { useEffect, useRef } from "react";
import { call } from "../../api/client";
import type { ConfigFile } from "../../api/generated";
import { query } from "../../api/queries";
import { toast } from "../../app/toasts";
import { CodeEditor, type EditorHandle } from "../../components/editor/CodeEditor";
import { Loaded } from "../../components/Placard";
import { Select } from "../../components/Select";
import { fileName } from "../../lib/format";
import { useStore } from "../../lib/store";
import { useDebounced } from "../../lib/useDebounced";
import { SaveButtons, SaveTrouble, UnsavedMark } from "../drafts/DraftControls";
import { createDrafts } from "../drafts/drafts";
import { type DraftKind, useDraft } from "../drafts/useDraft";
import { describeReload, openFile, wantedLine } from "./state";

const EXTENSIONS = yaml();

const FILES: DraftKind<ConfigFile> = {
  drafts: createDrafts(),
  sources: ["read_config_files"],
  keyOf: ({ path }) => path,
  async write({ before, after }) {
    const report = await call("edit_config_file", {
      path: after.path,
      before: before?.text ?? "",
      after: after.text,
    });
    // Otherwise the banner speaks.
    if (report.applied) toast(describeReload(report));
    return after;
  },
  describe: ({ text }) => text,
};

/** The config and its includes as text. */
export function ConfigFiles() {
  const files = useQuery(query("read_config_files", {}));
  const wanted = useStore(openFile);
  return (
    <Loaded query={files} what="the config">
      {(all) => {
        const file = all.find(({ path }) => path === wanted) ?? all[0];
        return file && <FileEditor key={file.path} file={file} paths={all.map(({ path }) => path)} />;
      }}
    </Loaded>
  );
}

function FileEditor({ file, paths }: { file: ConfigFile; paths: string[] }) {
  const editing = useDraft(FILES, file.path, file);
  const editor = useRef<EditorHandle>(null);
  const { data: diagnostics = [], error } = useQuery({
    ...query("check_config_file", useDebounced(editing.value, 300)),
    placeholderData: keepPreviousData,
  });
  const problems = diagnostics.map((found) =>
    found.file === file.path
      ? found
      : {
          ...found,
          line: null,
          message: `${[fileName(found.file), found.line].filter(Boolean).join(":")}: ${found.message}`,
        },
  );

  const line = useStore(wantedLine);
  useEffect(() => {
    if (line === null) return;
    editor.current?.goToLine(line);
    wantedLine.set(null);
  }, [line]);

  return (
    <>
      <div className="bar">
        {paths.length > 1 ? (
          <Select
            aria-label="File"
            choices={paths.map((path) => [path, path])}
            value={file.path}
            onChange={openFile.set}
          />
        ) : (
          <code className="muted truncate">{file.path}</code>
        )}
        {editing.isDirty && <UnsavedMark />}
        <div className="bar-actions">
          <SaveButtons editing={editing} />
        </div>
      </div>
      <SaveTrouble editing={editing} />
      <CodeEditor
        ref={editor}
        label="Config text"
        value={editing.value.text}
        extensions={EXTENSIONS}
        problems={error ? [{ line: null, message: error.message }] : problems}
        onChange={(text) => editing.change({ text })}
      />
    </>
  );
}
