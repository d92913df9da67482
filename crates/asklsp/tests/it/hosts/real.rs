//! Each host that a registry offers, set up by `init` and run against a scripted model.

use std::{
    env, fs,
    io::{BufRead, BufReader},
    path::Path,
    process::{Child, Command},
};

use serde_json::{Value, json};
use testkit::{Project, assert_mentions, process};

use crate::served_by;

const SHOP: &str = "
//- shop.py
def total(n: int) -> int:
    return n
//- cart.py
from shop import total

total(1)
";

/// It fails after it has written, as a command may.
const BREAKING_COMMAND: &str = "sed -i.old s/total/sum_up/ shop.py; false";
const TOOL_DESCRIPTION: &str = "Read-only, always current";

struct Host {
    /// The folder that `scripts/test` installs it in.
    package: &'static str,
    name: &'static str,
    /// The model's call of our tool, from its arguments.
    ask: fn(Value) -> Value,
    /// The model's call of the shell.
    shell: fn(&str) -> Value,
    /// Points it at the model's URL, turns off its telemetry and updates, and gives it a prompt.
    prepare: fn(&mut Command, &Project, &str),
}

macro_rules! test_host {
    ($($name:ident: $host:expr),*) => {
        $(mod $name {
            use super::*;

            #[test]
            fn set_up_in_the_project() {
                the_model_sees_the_tool_and_the_hook(&$host, "");
            }

            #[test]
            fn set_up_for_the_user() {
                the_model_sees_the_tool_and_the_hook(&$host, "--global");
            }
        })*
    };
}
test_host!(claude: CLAUDE, codex: CODEX, copilot: COPILOT, gemini: GEMINI,
    opencode_1: OPENCODE_1, opencode_2: OPENCODE_2);

fn the_model_sees_the_tool_and_the_hook(host: &Host, flags: &str) {
    let project = served_by("ty", SHOP);
    project.write("AGENTS.md", "Prices are in cents.\n");
    project.commit();

    // A host may ask its model before it has connected to its MCP servers.
    let mut wait = (host.shell)("sleep 1");
    wait["until"] = TOOL_DESCRIPTION.into();
    let question = json!({"operation": "findReferences", "symbol": "total"});
    let calls = json!([wait, (host.ask)(question), (host.shell)(BREAKING_COMMAND)]);
    let model = Model::start(&project, &calls);

    let mut command = host_command(host, &project, &model.url);
    init_from_an_odd_path(&project, &format!("init {} {flags}", host.name));
    let output = process::run(&mut command, b"");

    let requests = fs::read_to_string(project.outside.join("requests")).unwrap_or_default();
    let last = requests.lines().rfind(|request| request.contains(TOOL_DESCRIPTION));
    let last = last.unwrap_or_else(|| panic!("no request had the tool: {output:?}"));
    assert_mentions(
        last,
        &["## Questions about the code", "3 references in 2 files (ty, complete)"],
    );
    assert_eq!(last.matches("caused 1 new problem").count(), 1, "{output:?}");
    // Gemini CLI reads that file only if it is told to.
    assert!(host.name == "gemini" || last.contains("Prices are in cents."));

    // The server has our environment, so it writes to this home's log.
    assert_mentions(&project.text("log"), &["findReferences", &format!("hook ({})", host.name)]);
}

fn init_from_an_odd_path(project: &Project, words: &str) {
    let program = project.outside.join("it's a bin").join("asklsp");
    fs::create_dir(program.parent().unwrap()).unwrap();
    // Another process writes it, for the reason that `Project::script` gives.
    process::run(Command::new("cp").arg(&project.program).arg(&program), b"").success();
    process::run(project.tool(program).args(words.split_whitespace()), b"").success();
}

fn host_command(host: &Host, project: &Project, url: &str) -> Command {
    let tools = env::var("ASKLSP_TOOLS").expect("scripts/test installs the hosts");
    let folder = Path::new(&tools).join("hosts").join(host.package);

    // Nothing of the user's, such as a key, reaches it. Its proxy is the model, which refuses all.
    let mut command = Command::new(folder.join("node_modules/.bin").join(host.name));
    command.current_dir(&project.root).env_clear().env("PWD", &project.root);
    command.env("PATH", &project.env["PATH"]).env("HOME", &project.outside);
    command.env("ASKLSP_HOME", &project.home).env("DO_NOT_TRACK", "1");
    command.env("HTTP_PROXY", url).env("HTTPS_PROXY", url).env("NO_PROXY", "127.0.0.1,localhost");

    (host.prepare)(&mut command, project, url);
    command
}

/// `scripts/scripted_model.py`, which ends when this is dropped.
struct Model {
    url: String,
    process: Child,
}

impl Model {
    fn start(project: &Project, calls: &Value) -> Model {
        let mut command = Command::new("python3");
        command.arg(testkit::script("scripted_model.py"));
        command.arg(project.outside.join("requests")).arg(calls.to_string());
        let mut process = process::spawn(&mut command);

        let mut port = String::new();
        BufReader::new(process.stdout.take().unwrap()).read_line(&mut port).unwrap();
        Model { url: format!("http://127.0.0.1:{}", port.trim()), process }
    }
}

impl Drop for Model {
    fn drop(&mut self) {
        // Waiting closes its standard input.
        _ = self.process.wait();
    }
}

fn call(name: &str, arguments: Value) -> Value {
    json!({"name": name, "arguments": arguments})
}

fn described(command: &str) -> Value {
    json!({"command": command, "description": "A step"})
}

fn write_for_user(project: &Project, path: &str, text: &str) {
    let path = project.outside.join(path);
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

const CLAUDE: Host = Host {
    package: "claude",
    name: "claude",
    ask: |arguments| call("mcp__asklsp__lsp", arguments),
    shell: |command| call("Bash", described(command)),
    prepare: |command, _, url| {
        command.env("ANTHROPIC_BASE_URL", url).env("ANTHROPIC_API_KEY", "none");
        command.env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1");
        // As with its maker's own endpoint, which is where it defers tools.
        command.env("ENABLE_TOOL_SEARCH", "true");
        command.args(["-p", "Go on.", "--allowedTools", "Bash,mcp__asklsp"]);
    },
};

/// Its models call tools from JavaScript.
fn codex_script(tool: &str, arguments: Value) -> Value {
    call("exec", format!("text(await tools.{tool}({arguments}))").into())
}

const CODEX: Host = Host {
    package: "codex",
    name: "codex",
    ask: |arguments| codex_script("mcp__asklsp__lsp", arguments),
    shell: |command| codex_script("exec_command", json!({"cmd": command})),
    prepare: |command, project, url| {
        let settings = format!(
            "model_provider = 'scripted'
            model_providers.scripted = {{ name = 'scripted', base_url = '{url}' }}
            check_for_update_on_startup = false
            analytics.enabled = false
            features = {{ plugins = false, apps = false }}
            projects.{}.trust_level = 'trusted'\n",
            json!(project.root)
        );
        write_for_user(project, ".codex/config.toml", &settings);

        // These stand for the user's approval of the scripted commands and of the hook.
        command.args(["exec", "--dangerously-bypass-approvals-and-sandbox"]);
        command.args(["--dangerously-bypass-hook-trust", "Go on."]);
    },
};

const COPILOT: Host = Host {
    package: "copilot",
    name: "copilot",
    ask: |arguments| call("asklsp-lsp", arguments),
    shell: |command| call("bash", described(command)),
    prepare: |command, _, url| {
        command.env("COPILOT_PROVIDER_BASE_URL", url).env("COPILOT_MODEL", "gpt-4.1");
        command.env("COPILOT_OFFLINE", "true").env("COPILOT_ALLOW_ALL", "true");
        // These stand for the user's trust in the folder.
        command.env("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS", "true");
        command.env("GITHUB_COPILOT_PROMPT_MODE_WORKSPACE_MCP", "true");
        command.args(["--no-auto-update", "-p", "Go on."]);
    },
};

const GEMINI: Host = Host {
    package: "gemini",
    name: "gemini",
    ask: |arguments| call("mcp_asklsp_lsp", arguments),
    shell: |command| call("run_shell_command", described(command)),
    prepare: |command, project, url| {
        let settings = json!({
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": false},
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
        });
        write_for_user(project, ".gemini/settings.json", &settings.to_string());

        command.env("GOOGLE_GEMINI_BASE_URL", url).env("GEMINI_API_KEY", "none");
        command.env("GEMINI_CLI_TRUST_WORKSPACE", "true");
        command.args(["--yolo", "--model", "gemini-2.5-pro", "-p", "Go on."]);
    },
};

fn prepare_opencode(command: &mut Command, _: &Project, url: &str) {
    let provider = json!({
        "npm": "@ai-sdk/openai-compatible",
        "options": {"baseURL": url, "apiKey": "none"},
        "models": {"model": {"name": "model"}},
    });
    let settings = json!({"model": "scripted/model", "provider": {"scripted": provider}});
    command.env("OPENCODE_CONFIG_CONTENT", settings.to_string()).env("npm_config_offline", "true");

    for feature in ["AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"] {
        command.env(format!("OPENCODE_DISABLE_{feature}"), "1");
    }
    command.args(["run", "Go on."]);
}

const OPENCODE_1: Host = Host {
    package: "opencode-1",
    name: "opencode",
    ask: |arguments| call("asklsp_lsp", arguments),
    shell: |command| call("bash", described(command)),
    prepare: prepare_opencode,
};

const OPENCODE_2: Host = Host {
    package: "opencode-2",
    shell: |command| call("shell", described(command)),
    prepare: |command, project, url| {
        prepare_opencode(command, project, url);
        // Otherwise it leaves a service running.
        command.arg("--standalone");
    },
    ..OPENCODE_1
};
