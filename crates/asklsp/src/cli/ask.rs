//! The commands that ask a question.

use std::{
    io::{self, IsTerminal, Write},
    sync::Arc,
};

use anyhow::Result;
use asklsp_engine::{Answer, Caller, Operation, Style, Takes, printable};
use indicatif::ProgressBar;

use super::{Options, print_json, say};

pub async fn run(operation: Operation, options: &Options) -> Result<u8> {
    let (client, arguments) = (options.client()?, options.texts("arguments"));
    let one_each = matches!(operation.takes(), Takes::Target | Takes::Path | Takes::Pattern)
        && arguments.len() > 1;
    let questions =
        if one_each { arguments.into_iter().map(|it| vec![it]).collect() } else { vec![arguments] };
    let mut codes = Vec::new();
    for arguments in questions {
        let mut caller = Caller::named("cli");
        let spinner = (io::stderr().is_terminal() && !options.quiet).then(ProgressBar::new_spinner);
        if let Some(spinner) = spinner.clone() {
            caller.progress = Some(Arc::new(move |text| spinner.set_message(printable(&text))));
        }
        let crate::client::QueryReply { answer, .. } =
            client.query(options.query(operation, arguments, &client.root), None, &caller).await;
        spinner.inspect(ProgressBar::finish_and_clear);
        if !codes.is_empty() && !options.json && !options.quiet {
            say("")?;
        }
        print(&answer, options)?;
        codes.push(answer.exit_code());
    }
    client.shutdown().await;
    // As in grep, trouble outranks a match, and a match outranks none.
    Ok([2, 0].into_iter().find(|code| codes.contains(code)).unwrap_or(1))
}

fn print(answer: &Answer, options: &Options) -> Result<()> {
    // The streams drop the colours wherever they are not wanted.
    let style = Style { colour: true, ..options.style };
    if options.json {
        return print_json(answer);
    } else if options.quiet {
        return say(answer.summary());
    } else if answer.operation == Operation::Rename {
        let patch = answer.content_bytes();
        if io::stdout().is_terminal() {
            String::from_utf8_lossy(&patch).lines().try_for_each(say)?;
        } else {
            io::stdout().write_all(&patch)?;
        }
        write!(anstream::stderr(), "{}", answer.to_text_without_content(style))?;
    } else if answer.status == asklsp_engine::Status::Error {
        write!(anstream::stderr(), "{}", answer.to_text(style))?;
    } else {
        anstream::stdout().write_all(answer.to_text(style).as_bytes())?;
    }
    Ok(())
}
