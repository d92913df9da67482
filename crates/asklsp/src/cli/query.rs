//! The commands that ask a question.

use std::{
    fs::File,
    io::{self, IsTerminal, Read, Write},
    path::{Path, PathBuf},
    process::ExitCode,
    sync::Arc,
};

use anstream::{AutoStream, ColorChoice};
use anyhow::{Context, Result, ensure};
use asklsp_engine::{
    Answer, ArgumentKind, Operation, Query, Status, Style, limits::MAX_PATCH_BYTES, printable,
};
use indicatif::ProgressBar;

use super::{
    ERROR, Options,
    output::{print_json, print_line, print_lines},
    query_command::QueryCommand,
};
use crate::{client::WorkspaceClient, logging};

const FOUND: u8 = 0;
const NOT_FOUND: u8 = 1;

pub async fn run(command: QueryCommand, options: &Options) -> Result<ExitCode> {
    let patch = options.patch.as_deref().map(read_patch).transpose()?;
    let client = options.client()?;
    let operation = command.operation;
    let mut exit_codes = Vec::new();

    for arguments in arguments_of_each_query(command) {
        let mut query = build_query(operation, arguments, &client.root, options);
        query.patch = patch.clone();
        let answer = ask(&client, query, options).await;

        let is_first = exit_codes.is_empty();
        if !is_first && !options.json && !options.quiet {
            print_line("")?;
        }
        print_answer(&answer, options)?;
        exit_codes.push(answer.exit_code());
    }

    client.shutdown().await;
    Ok(combined_exit_code(&exit_codes).into())
}

/// An operation that takes one argument answers each of several in turn.
fn arguments_of_each_query(command: QueryCommand) -> Vec<Vec<String>> {
    let takes_one = matches!(
        command.operation.argument_kind(),
        ArgumentKind::Target | ArgumentKind::Path | ArgumentKind::Pattern
    );

    if takes_one && command.arguments.len() > 1 {
        command.arguments.into_iter().map(|argument| vec![argument]).collect()
    } else {
        vec![command.arguments]
    }
}

fn build_query(
    operation: Operation,
    arguments: Vec<String>,
    root: &Path,
    options: &Options,
) -> Query {
    let mut query = Query::new(operation, arguments);
    query.depth = options.depth;
    query.within = options.paths.clone();
    query.no_tests = options.no_tests;
    query.kind = options.kind;
    query.severity = options.severity;
    query.role = options.role;
    query.context = options.context;
    query.mentions = options.mentions;
    query.mermaid = options.mermaid;
    let is_fitted = operation == Operation::Explore || !options.json;
    query.max_chars = is_fitted.then(|| options.style().max_chars);
    query.limit = options.limit;
    query.offset = options.offset;
    query.timeout = options.timeout;
    query.cwd = current_subfolder(root);
    query
}

fn read_patch(path: &Path) -> Result<String> {
    let cannot_read = || format!("cannot read the patch {}", path.display());
    let input: Box<dyn Read> = if path == Path::new("-") {
        Box::new(io::stdin())
    } else {
        Box::new(File::open(path).with_context(cannot_read)?)
    };

    let mut bytes = Vec::new();
    input.take(MAX_PATCH_BYTES as u64 + 1).read_to_end(&mut bytes).with_context(cannot_read)?;
    ensure!(
        bytes.len() <= MAX_PATCH_BYTES,
        "the patch is over the limit of {MAX_PATCH_BYTES} bytes"
    );
    Ok(asklsp_text::Text::decode(bytes).as_str().to_owned())
}

/// The current folder, if it is below `root`. Otherwise paths are read from the root alone.
fn current_subfolder(root: &Path) -> Option<PathBuf> {
    // It may have been deleted, which does not matter with `--root`.
    let folder = asklsp_text::path::canonicalize(".").ok()?;

    let is_below_root = folder.starts_with(root) && folder != root;
    let fits_in_json = folder.to_str().is_some();
    (is_below_root && fits_in_json).then_some(folder)
}

/// Asks, with a spinner that shows the progress if there is a terminal for it.
async fn ask(client: &WorkspaceClient, query: Query, options: &Options) -> Answer {
    let mut caller = match options.caller("cli") {
        Ok(caller) => caller,
        Err(error) => return Answer::error(query.operation, format!("{error:#}")),
    };
    // A spinner and a log would write over each other.
    let shows_spinner = io::stderr().is_terminal() && !options.quiet && logging::level().is_none();
    let spinner = shows_spinner.then(ProgressBar::new_spinner);
    if let Some(spinner) = spinner.clone() {
        caller.progress = Some(Arc::new(move |text| spinner.set_message(printable(&text))));
    }

    let reply = client.query(&client.root, query, None, &caller).await;

    if let Some(spinner) = spinner {
        spinner.finish_and_clear();
    }
    reply.answer
}

fn print_answer(answer: &Answer, options: &Options) -> Result<()> {
    if options.json {
        return print_json(answer);
    }
    if options.quiet {
        return print_line(answer.summary());
    }

    // The streams drop the colours wherever they are not wanted.
    let style = Style { colour: true, ..options.style() };
    if answer.operation.gives_a_patch() || options.mermaid {
        print_content(&answer.content_bytes())?;
        write!(anstream::stderr(), "{}", answer.to_text_without_content(style))?;
    } else if answer.status == Status::Error {
        write!(anstream::stderr(), "{}", answer.to_text(style))?;
    } else if AutoStream::choice(&io::stdout()) == ColorChoice::Never {
        // One write, where dropping the colours would take one for each line.
        io::stdout().write_all(answer.to_text(options.style()).as_bytes())?;
    } else {
        anstream::stdout().write_all(answer.to_text(style).as_bytes())?;
    }
    Ok(())
}

/// A pipe gets the exact bytes, and a terminal no control characters.
fn print_content(content: &[u8]) -> Result<()> {
    if io::stdout().is_terminal() {
        print_lines(&String::from_utf8_lossy(content))?;
    } else {
        io::stdout().write_all(content)?;
    }
    Ok(())
}

/// As in grep, an error outranks a match, and a match outranks none.
fn combined_exit_code(codes: &[u8]) -> u8 {
    if codes.contains(&ERROR) {
        ERROR
    } else if codes.contains(&FOUND) {
        FOUND
    } else {
        NOT_FOUND
    }
}
