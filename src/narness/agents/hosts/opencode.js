// Passes OpenCode's events to narness, which decides everything. If narness fails, nothing is blocked.
import { spawn, spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";

// By event: the tools that matter, and how many seconds narness may take.
const HOOKS = {};
const LAUNCHER = fileURLToPath(new URL("../../.narness/narness", import.meta.url));
const ARGUMENTS = ["hook", "--host", "opencode"];
// `opencode run` exits as soon as the session is idle, and has no window for a notice.
const IS_ONE_RUN = process.argv.slice(2).includes("run");

export const Narness = async ({ client, directory }) => {
  const sessions = new Map();
  const session = (id) => sessions.get(id) ?? sessions.set(id, { told: new Set() }).get(id);
  const main = (id) => (session(id).parent ? main(session(id).parent) : id);

  function tell(id, notice) {
    const { told } = session(main(id));
    if (!notice || told.has(notice)) return;
    told.add(notice);
    if (IS_ONE_RUN) return console.error(notice.trimEnd());
    const toast = { message: notice.trimEnd(), variant: "warning", duration: 30_000 };
    client.tui.showToast({ body: toast }).catch(() => {});
    client.app.log({ body: { service: "narness", level: "warn", message: notice } }).catch(() => {});
  }

  function call(event, id, fields) {
    const hook = HOOKS[event];
    if (!hook || (hook.tools && !hook.tools.includes(fields.tool_name))) return undefined;
    const payload = {
      hook_event_name: event,
      session_id: main(id),
      agent_id: session(id).parent ? id : "",
      model: session(id).turn?.model?.modelID,
      cwd: resolve(directory, fields.tool_input?.workdir ?? ""),
      ...fields,
    };
    return { input: JSON.stringify(payload), cwd: directory, timeout: hook.seconds * 1000 };
  }

  function answerOf(id, { stdout, stderr, error }) {
    let answer;
    try {
      answer = JSON.parse(stdout);
    } catch {
      answer = { notice: `narness could not check: ${error?.message || stderr || "it gave no answer"}` };
      if (!error && !stderr && stdout === "") answer = {};
    }
    tell(id, answer.notice);
    return answer;
  }

  async function ask(event, id, fields = {}) {
    const options = call(event, id, fields);
    if (!options) return {};
    const result = { stdout: "", stderr: "" };
    try {
      await new Promise((done, fail) => {
        const child = spawn(LAUNCHER, ARGUMENTS, options);
        child.stdout.setEncoding("utf8").on("data", (text) => (result.stdout += text));
        child.stderr.setEncoding("utf8").on("data", (text) => (result.stderr += text));
        child.on("error", fail).on("close", (_, signal) => (signal ? fail(new Error(signal)) : done()));
        child.stdin.on("error", () => {}).end(options.input);
      });
    } catch (error) {
      result.error = error;
    }
    return answerOf(id, result);
  }

  // The agent goes on as the same agent and model. Without `noReply`, this starts a turn.
  function hold(id, text, noReply) {
    const own = Object.assign(session(id), { held: text });
    const body = { ...own.turn, noReply, parts: [{ type: "text", text }] };
    return noReply
      ? client.session.prompt({ path: { id }, body })
      : client.session.promptAsync({ path: { id }, body });
  }

  // No hook is awaited when a turn ends. But the loop goes on if it finds a newer message, so this
  // keeps the whole process waiting until narness has answered.
  function judgeAtOnce(id) {
    const options = call("session.idle", id, { stop_hook_active: Boolean(session(id).held) });
    const result = options && spawnSync(LAUNCHER, ARGUMENTS, { ...options, encoding: "utf8" });
    const { block } = result ? answerOf(id, result) : {};
    Object.assign(session(id), { working: false, unheard: block });
    return block;
  }

  async function whenIdle(id) {
    const own = session(id);
    const { turn } = own;
    own.working = false;
    const { block } = await ask("session.idle", id, { stop_hook_active: Boolean(own.held) });
    if (block && own.turn === turn) await hold(id, block, false); // unless the person has moved on
  }

  return {
    "chat.message": async ({ sessionID: id, variant }, { message, parts }) => {
      const own = session(id);
      const texts = parts.filter((part) => part.type === "text" && !part.synthetic);
      const prompt = texts.map((part) => part.text).join("\n");
      if (prompt === own.held) return;
      const isFirst = !own.turn;
      Object.assign(own, { held: undefined, turn: { agent: message.agent, model: message.model, variant } });
      own.told.clear();
      if (isFirst) own.parent = (await client.session.get({ path: { id } })).data?.parentID;
      const start = isFirst ? await ask(own.parent ? "subagent.start" : "session.start", id) : {};
      own.introduction ??= start.context;
      const { context } = await ask("chat.message", id, { prompt });
      if (context && parts.length) {
        const place = { id: `${parts.at(-1).id}n`, sessionID: id, messageID: message.id };
        parts.push({ ...place, type: "text", text: context, synthetic: true });
      }
    },

    // In the system prompt, the introduction outlasts a compaction.
    "experimental.chat.system.transform": async ({ sessionID: id }, { system }) => {
      const own = Object.assign(session(id), { working: true, unheard: undefined, usedTool: false });
      if (own.introduction) system.push(own.introduction);
    },

    "tool.execute.before": async ({ tool, sessionID: id }, { args }) => {
      session(id).usedTool = true;
      const { block } = await ask("tool.execute.before", id, { tool_name: tool, tool_input: args });
      if (block) throw new Error(block);
    },

    "tool.execute.after": async ({ tool, sessionID: id, args }, result) => {
      if (typeof result?.output !== "string") return;
      const { exit, outputPath } = result.metadata ?? {};
      const response = { output: result.output, exit, outputPath };
      const fields = { tool_name: tool, tool_input: args, tool_response: response };
      const { block, context, replacement } = await ask("tool.execute.after", id, fields);
      result.output = [replacement ?? result.output, block, context].filter(Boolean).join("\n\n");
    },

    event: async ({ event: { type, properties } }) => {
      const id = properties?.sessionID ?? properties?.part?.sessionID;
      const own = sessions.get(id);
      if (!own || own.parent) return; // a subagent's work is judged when the main agent stops
      try {
        const { part } = properties;
        if (type === "session.error") {
          own.working = false; // such as the person's interruption
        } else if (type === "session.idle" && !IS_ONE_RUN) {
          if (own.working) await whenIdle(id);
        } else if (type === "session.idle") {
          const red = own.working ? judgeAtOnce(id) : own.unheard;
          tell(id, red && `narness could not hold the agent back. It was to be told:\n${red}`);
        } else if (IS_ONE_RUN && part?.type === "step-finish" && part.reason === "stop" && !own.usedTool) {
          if (judgeAtOnce(id)) await hold(id, own.unheard, true);
        }
      } catch (error) {
        tell(id, `narness could not check: ${error.message}`);
      }
    },
  };
};
