// Written by `asklsp init opencode`: adds the problems that an edit caused to the tool's result.
import { execFile } from "node:child_process";

const WRITERS = ["edit", "multiedit", "write", "patch", "apply_patch", "bash"];

const hook = (event) =>
  new Promise((resolve) => {
    const options = { cwd: event.cwd, timeout: 15000 };
    const child = execFile("asklsp", ["hook"], options, (_, stdout) => resolve(stdout));
    child.stdin.on("error", () => {}).end(JSON.stringify(event));
  });

export const Asklsp = async ({ directory }) => ({
  "tool.execute.after": async (input, output) => {
    if (!WRITERS.includes(input.tool)) return;
    try {
      const reply = await hook({
        hook_event_name: "tool.execute.after",
        session_id: input.sessionID,
        cwd: directory,
        tool_name: input.tool,
        tool_input: input.args,
      });
      if (reply.trim()) output.output += `\n\n${JSON.parse(reply).additional_context}`;
    } catch {
      // A missing or broken asklsp must not fail the tool call.
    }
  },
});
