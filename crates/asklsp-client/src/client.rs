//! A server's life: starting it, asking it, and stopping it.

use std::{
    collections::HashMap,
    io,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    time::Duration,
};

use asklsp_text::uri;
use camino::Utf8PathBuf;
use parking_lot::Mutex;
use serde_json::{Value, json, value::RawValue};
use tokio::{
    net::TcpStream,
    sync::watch,
    time::{sleep, timeout},
};

use crate::{
    Error, Method, Spec, Transport,
    capabilities::{self, Capabilities},
    connection::{Connection, EXITED},
    documents::Documents,
    idleness::Sample,
    inbound::{Inbound, contains_any, excerpt},
    listing::parse_whole,
    process::Process,
    readiness::Barrier,
    recording,
    request_log::RequestLog,
    signals::Signals,
};

const REQUEST_CANCELLED: i64 = -32800;
const CONTENT_MODIFIED: i64 = -32801;
const SERVER_CANCELLED: i64 = -32802;

const FIRST_RETRY_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_RETRY_PAUSE: Duration = Duration::from_millis(200);
/// How long a server that has closed its output may take to exit by itself.
const EXIT_GRACE: Duration = Duration::from_millis(200);

const TOLD_TO_STOP: &str = "it was told to stop";

/// A running language server. Dropping it kills the server.
pub struct Client {
    pub(crate) spec: Arc<Spec>,
    pub(crate) connection: Arc<Connection>,
    pub(crate) signals: watch::Sender<Signals>,
    pub(crate) capabilities: Capabilities,
    pub(crate) documents: Arc<Mutex<Documents>>,
    pub(crate) barrier: Barrier,
    pub(crate) last_sample: tokio::sync::Mutex<Option<Sample>>,
    /// The URI of each compiled class, by the path of the copy of its source.
    pub(crate) class_copies: Mutex<HashMap<Utf8PathBuf, String>>,
    /// Why the server stopped, once it and its children are gone.
    exit_cause: watch::Receiver<Option<String>>,
    pid: Option<u32>,
    is_shutting_down: AtomicBool,
}

impl Client {
    /// Starts a server and initializes it.
    pub async fn start(spec: Spec) -> Result<Client, Error> {
        let inbound = Inbound::new(spec);
        let (connection, process) = connect(&inbound.spec, inbound.clone()).await?;
        Client::over(connection, process, inbound).await
    }

    /// Initializes the server at the other end of a connection that `inbound` handles.
    pub(crate) async fn over(
        connection: Arc<Connection>,
        process: Option<Process>,
        inbound: Inbound,
    ) -> Result<Client, Error> {
        let pid = process.as_ref().and_then(Process::id);
        let (report_exit, exit_cause) = watch::channel(None);
        tokio::spawn(supervise(connection.clone(), process, report_exit));

        let mut client = Client {
            spec: inbound.spec,
            connection,
            signals: inbound.signals,
            capabilities: Capabilities::default(),
            documents: Arc::default(),
            barrier: Barrier::default(),
            last_sample: tokio::sync::Mutex::default(),
            class_copies: Mutex::default(),
            exit_cause,
            pid,
            is_shutting_down: AtomicBool::new(false),
        };
        client.capabilities = client.initialize().await?;
        client.configure();
        Ok(client)
    }

    async fn initialize(&self) -> Result<Capabilities, Error> {
        let method = "initialize";
        let params = capabilities::initialize_params(&self.spec);
        let reply = self.request(method, &params, self.spec.startup_timeout).await?;

        let reply = parse_whole(method, &reply)?;
        let capabilities = &reply["capabilities"];
        if !capabilities.is_object() {
            return Err(Error::Malformed(method));
        }

        self.connection.notify("initialized", json!({}));
        Ok(Capabilities(capabilities.clone()))
    }

    /// Sends the settings, and names the projects to load.
    fn configure(&self) {
        let spec = &self.spec;
        if !spec.settings.is_null() {
            let params = json!({"settings": spec.settings});
            self.connection.notify("workspace/didChangeConfiguration", params);
        }

        if let Some(solution) = &spec.solution {
            self.connection.notify("solution/open", json!({"solution": uri::from_path(solution)}));
        }
        if !spec.projects.is_empty() {
            let projects: Vec<_> = spec.projects.iter().map(|path| uri::from_path(path)).collect();
            self.connection.notify("project/open", json!({"projects": projects}));
        }

        self.signals.send_modify(Signals::record_activity);
    }

    /// The server's process, unless it is behind a socket.
    pub fn pid(&self) -> Option<u32> {
        self.pid
    }

    /// Whether the server has a method.
    pub fn supports(&self, method: Method) -> bool {
        self.capabilities.has(method) || self.signals.borrow().has_registered(method.name())
    }

    /// Whether the server can still be asked.
    pub fn is_alive(&self) -> bool {
        !self.connection.is_closed()
    }

    /// What the server says that it is working on.
    pub fn activity(&self) -> Option<String> {
        self.signals.borrow().progress.values().min().cloned()
    }

    /// The server's last complaint about the project.
    pub fn complaint(&self) -> Option<String> {
        self.signals.borrow().complaint.clone()
    }

    /// Resolves once the server and its children are gone, with the cause. It does not
    /// keep the server alive.
    pub fn stopped(&self) -> impl Future<Output = String> + use<> {
        let mut exit_cause = self.exit_cause.clone();
        async move {
            // The channel closes with no cause only when the runtime shuts down.
            let cause = exit_cause.wait_for(Option::is_some).await;
            cause.ok().and_then(|cause| cause.clone()).unwrap_or_default()
        }
    }

    /// Asks a ready server, and again if it says so or began to reload meanwhile.
    pub(crate) async fn ask(
        &self,
        method: &'static str,
        params: &Value,
    ) -> Result<Box<RawValue>, Error> {
        let limit = self.spec.request_timeout;
        let mut next_pause = FIRST_RETRY_PAUSE;
        let mut total_pause = Duration::ZERO;

        loop {
            self.ready().await?;
            let reloads_before = self.signals.borrow().reloads;
            let outcome = self.request(method, params, limit).await;
            let began_to_reload = self.signals.borrow().reloads != reloads_before;

            match outcome {
                Ok(_) if began_to_reload => continue,
                Ok(reply) => {
                    recording::record(method, &reply);
                    return Ok(reply);
                }
                // It refuses every request from then on, and the next server will not.
                Err(Error::Refused { .. }) if self.is_shutting_down.load(SeqCst) => {
                    return Err(Error::Stopped(self.stopped().await));
                }
                Err(Error::Refused { message, .. })
                    if contains_any(&message, &self.spec.fatal_logs) =>
                {
                    self.connection.close(excerpt(&message));
                    return Err(Error::Stopped(self.stopped().await));
                }
                Err(error) if is_retryable(&error) && total_pause < limit => {
                    sleep(next_pause).await;
                    total_pause += next_pause;
                    next_pause = LONGEST_RETRY_PAUSE.min(next_pause * 2);
                }
                Err(error) => return Err(error),
            }
        }
    }

    /// Sends one request, whether the server is ready or not.
    pub(crate) async fn request(
        &self,
        method: &'static str,
        params: &Value,
        limit: Duration,
    ) -> Result<Box<RawValue>, Error> {
        let mut log = RequestLog::start(method, params);

        let outcome = match timeout(limit, self.connection.request(method, params)).await {
            Err(_elapsed) => Err(Error::TimedOut(method, limit)),
            // This cause is the fuller one: it has the end of the server's stderr.
            Ok(Err(Error::Stopped(_))) => Err(Error::Stopped(self.stopped().await)),
            Ok(outcome) => outcome,
        };

        log.finish(&outcome);
        outcome
    }

    /// Whether it answers a request that takes no work. The protocol has it refuse this one.
    pub async fn responds(&self) -> bool {
        let reply = self.request("$/ping", &Value::Null, self.spec.request_timeout).await;
        !matches!(reply, Err(Error::TimedOut(..)))
    }

    /// Has the server killed, as if it had crashed for this cause.
    pub fn give_up(&self, cause: &str) {
        self.connection.close(cause);
    }

    /// Asks the server to exit, and kills it if it does not.
    pub async fn shutdown(&self) {
        self.is_shutting_down.store(true, SeqCst);
        _ = timeout(self.spec.shutdown_timeout, self.ask_to_exit()).await;

        self.connection.close(TOLD_TO_STOP);
        self.stopped().await;
    }

    /// No failure matters here, since the server is killed next.
    async fn ask_to_exit(&self) {
        _ = self.request("shutdown", &Value::Null, self.spec.shutdown_timeout).await;
        self.connection.notify("exit", Value::Null);
        _ = timeout(EXIT_GRACE, self.connection.closed()).await;
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.connection.close(TOLD_TO_STOP);
    }
}

fn is_retryable(error: &Error) -> bool {
    matches!(
        error,
        Error::Refused { code: REQUEST_CANCELLED | CONTENT_MODIFIED | SERVER_CANCELLED, .. }
    )
}

async fn connect(
    spec: &Spec,
    inbound: Inbound,
) -> Result<(Arc<Connection>, Option<Process>), Error> {
    match &spec.transport {
        Transport::Stdio(launch) => {
            let spawned = launch.spawn().await;
            let (process, stdin, stdout) = spawned.map_err(|error| {
                Error::Stopped(format!("cannot run {}: {error}", launch.program))
            })?;

            Ok((Connection::open(stdout, stdin, inbound), Some(process)))
        }
        Transport::Socket(address) => {
            let stream = connect_socket(address, spec.startup_timeout)
                .await
                .map_err(|error| Error::Stopped(format!("cannot connect to {address}: {error}")))?;

            let (input, output) = stream.into_split();
            Ok((Connection::open(input, output, inbound), None))
        }
    }
}

async fn connect_socket(address: &str, limit: Duration) -> io::Result<TcpStream> {
    let stream = timeout(limit, TcpStream::connect(address)).await??;
    // Without this, requests are only slower.
    _ = stream.set_nodelay(true);
    Ok(stream)
}

/// Reports why the server stopped, once it is gone.
async fn supervise(
    connection: Arc<Connection>,
    process: Option<Process>,
    report_exit: watch::Sender<Option<String>>,
) {
    let stderr = match process {
        Some(process) => end_together(&connection, process).await,
        None => String::new(),
    };

    let reason = connection.closed().await;
    let cause = if stderr.is_empty() { reason } else { format!("{reason}; stderr: {stderr}") };
    report_exit.send_replace(Some(cause));
}

/// Ends the connection with the process, and the process with the connection. Returns
/// the last lines of its stderr.
async fn end_together(connection: &Connection, mut process: Process) -> String {
    tokio::select! {
        _ = process.wait() => connection.close(EXITED),
        _ = connection.closed() => {
            _ = timeout(EXIT_GRACE, process.wait()).await;
        }
    }

    process.kill().await;
    process.stderr_tail().await
}
