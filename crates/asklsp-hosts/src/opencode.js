// Written by `asklsp init opencode`: adds the problems that an edit caused to the tool's result.
import { execFile } from "node:child_process";

const PROGRAM = "{program}";
const WRITERS = ["edit", "multiedit", "write", "patch", "apply_patch", "bash", "shell"];

/**
 * What the hook has to say after a tool call, if anything.
 * @param {{ tool: string, sessionID: string }} call
 * @param {string} cwd
 * @returns {Promise<string | undefined>}
 */
async function newProblems(call, cwd) {
  if (!WRITERS.includes(call.tool)) return undefined;
  const event = { hook_event_name: "tool.execute.after", session_id: call.sessionID, cwd };

  // A missing or broken asklsp must not fail the tool call.
  const reply = await new Promise((resolve) => {
    const options = { cwd, timeout: 15000, windowsHide: true };
    const child = execFile(PROGRAM, ["hook"], options, (error, out) => resolve(error ? "" : out));
    child.stdin?.on("error", () => {}).end(JSON.stringify(event));
  });
  return reply.trim() ? JSON.parse(reply).additional_context : undefined;
}

export default {
  id: "asklsp",

  /** opencode 1 calls this. @param {{ directory: string }} context */
  async server({ directory }) {
    return {
      /** @type {(call: any, result: { output: string }) => Promise<void>} */
      "tool.execute.after": async (call, result) => {
        const text = await newProblems(call, directory);
        if (text) result.output += `\n\n${text}`;
      },
    };
  },

  /** opencode 2 calls this. @param {any} context */
  async setup(context) {
    await context.tool?.hook("execute.after", async (/** @type {any} */ call) => {
      if (call.status !== "completed") return;
      const text = await newProblems(call, context.location.directory);
      if (!text) return;

      const content = call.result.content ?? [];
      const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
      call.result = { ...call.result, content: [...parts, { type: "text", text }] };
    });
  },
};
