//! The languages of a workspace, and whether each has a server that works.

use std::{collections::BTreeMap, path::PathBuf, sync::Arc};

use serde::Serialize;
use tokio::time::Instant;

use crate::{
    Caller, Operation, Query, Workspace,
    context::Context,
    fault::{Fault, Outcome},
    files::File,
    servers::{Reason, Server},
};

/// An MCP session starts the servers of at most this many languages, each with at least
/// this share of the code.
const MAX_WARMED: usize = 3;
const WARMED_SHARE: f64 = 0.15;

/// How one language of a workspace stands.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The language.
    pub language: String,
    /// How many files are in it.
    pub files: usize,
    /// The server that would answer.
    pub server: Option<String>,
    /// Its executable.
    pub program: Option<PathBuf>,
    /// Why it is the one.
    pub reason: Option<String>,
    /// Whether it starts, and loads the project.
    pub works: bool,
    /// What is wrong or could be better, and the fix.
    pub notes: Vec<String>,
}

impl Workspace {
    pub(super) async fn survey(&self, caller: &Caller) -> (Context, Vec<(Arc<File>, usize)>) {
        let (config, query) = (self.0.config(caller), Query::new(Operation::Find, [""; 0]));
        self.0.files.refresh(config.settings.watch, &[]).await;
        let (all, mut families) = (self.0.files.all(), BTreeMap::<_, Vec<_>>::new());
        for file in all.iter().filter(|file| !file.external && config.is_code(file.file_name())) {
            families.entry(config.family(file)).or_default().push(file);
        }
        // The middle file by name is likely to be in the largest root.
        let mut languages: Vec<_> =
            families.values().map(|it| (it[it.len() / 2].clone(), it.len())).collect();
        languages.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
        let deadline = Instant::now() + config.settings.timeout;
        (Context::new(self.0.clone(), config, caller.clone(), query, deadline), languages)
    }

    /// Starts the servers of the workspace's main languages, and waits until they have loaded.
    pub async fn warm_up(&self, caller: &Caller) {
        let (context, languages) = self.survey(caller).await;
        if let Ok(None) = context.files.git() {
            _ = context.first_seen().await;
        }
        let total: usize = languages.iter().map(|(_, count)| count).sum();
        let main = languages
            .iter()
            .take(MAX_WARMED)
            .filter(|it| it.1 as f64 >= WARMED_SHARE * total as f64);
        futures_util::future::join_all(main.map(|(file, _)| load(&context, file))).await;
        context.files.index_later();
    }

    /// Tries the server of each language in the workspace, the most used first.
    pub async fn doctor(&self, caller: &Caller) -> Vec<Finding> {
        let (mut context, languages) = self.survey(caller).await;
        let mut findings = Vec::new();
        for (file, files) in languages {
            context.deadline = Instant::now() + context.config.settings.timeout;
            let (candidates, loaded) = (context.candidates(&file), load(&context, &file).await);
            let plan = match &loaded {
                Ok(server) => Some(server.plan().clone()),
                Err(_) => context.first_plan(&file).await.ok(),
            };
            let chosen = plan
                .as_ref()
                .and_then(|plan| candidates.iter().find(|it| it.row.name == plan.row.name));
            let mut notes = match &loaded {
                Ok(server) => server.handicaps(),
                Err(
                    Fault::Invalid(why)
                    | Fault::Unavailable(why)
                    | Fault::Refused(why)
                    | Fault::Unsupported(why)
                    | Fault::Disturbed(why),
                ) => vec![why.clone()],
                Err(Fault::Ambiguous(_)) => Vec::new(),
            };
            notes.extend(context.take_advice());
            notes.dedup();
            let mut languages =
                context.config.rows_for(file.file_name()).map(|row| row.languages.join(", "));
            findings.push(Finding {
                language: languages
                    .find(|it| !it.is_empty())
                    .or(context.config.family(&file).map(Into::into))
                    .unwrap_or_default(),
                files,
                server: plan.as_ref().map(|plan| plan.row.name.clone()),
                program: plan.as_ref().map(|plan| plan.launch.program.clone().into()),
                reason: chosen.map(|candidate| match &candidate.reason {
                    Reason::Preferred(_) => "named in `prefer`".into(),
                    Reason::Configured => "described in a config file".into(),
                    Reason::ChosenBy(file) => format!("the project's choice, in {file}"),
                    Reason::Default => "the best one installed".into(),
                    Reason::Plugin => "from a plugin".into(),
                }),
                works: loaded.is_ok(),
                notes,
            });
        }
        findings
    }
}

async fn load(context: &Context, file: &Arc<File>) -> Outcome<Server> {
    let server = context.server(file).await?;
    match context.source(file.clone()).await {
        Ok(source) => server.load(&[&source]).await?,
        Err(_) => server.ask(server.client.ready()).await?,
    }
    Ok(server)
}
