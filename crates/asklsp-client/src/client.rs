//! A server's life: starting it, waiting until it is ready, asking it, and stopping it.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use asklsp_text::uri;
use parking_lot::Mutex;
use serde_json::{Value, json, value::RawValue};
use tokio::{
    net::TcpStream,
    sync::watch,
    time::{Instant, sleep, sleep_until, timeout},
};

use crate::{
    Error, Method, Readiness, Spec, Transport,
    capabilities::{self, Capabilities},
    connection::{Connection, Handler, METHOD_NOT_FOUND},
    documents::Documents,
    inbound::Inbound,
    process::Process,
    recording,
    request_log::{ReadinessLog, RequestLog},
    signals::Signals,
};

/// How long a server with no readiness signal may take to announce that it has work.
const QUIET_PERIOD: Duration = Duration::from_millis(300);
/// Cancelled, content modified, and cancelled by the server: each means "ask again".
const RETRYABLE: [i64; 3] = [-32800, -32801, -32802];
const FIRST_RETRY_PAUSE: Duration = Duration::from_millis(1);
const LONGEST_RETRY_PAUSE: Duration = Duration::from_millis(200);
/// How long a server that has closed its output may take to exit by itself.
const EXIT_GRACE: Duration = Duration::from_millis(200);

/// A running language server. Dropping it kills the server.
pub struct Client {
    pub(crate) spec: Arc<Spec>,
    pub(crate) connection: Arc<Connection>,
    pub(crate) signals: watch::Sender<Signals>,
    pub(crate) capabilities: Capabilities,
    pub(crate) documents: Arc<Mutex<Documents>>,
    /// Set when we have told it something that may set off a reload.
    stirred: AtomicBool,
    obituary: watch::Receiver<Option<String>>,
    pid: Option<u32>,
}

impl Client {
    /// Starts a server and initializes it.
    pub async fn start(spec: Spec) -> Result<Client, Error> {
        let (spec, signals) = (Arc::new(spec), watch::Sender::new(Signals::new()));
        let inbound = Inbound { spec: spec.clone(), signals: signals.clone() };
        let handler = Box::new(move |connection: &Connection, method: &str, params| {
            inbound.handle(connection, method, params)
        });
        let (connection, process) = connect(&spec, handler).await?;
        let (announce, obituary) = watch::channel(None);
        let pid = process.as_ref().and_then(Process::id);
        tokio::spawn(supervise(connection.clone(), process, announce));
        let mut client = Client {
            spec,
            connection,
            signals,
            capabilities: Capabilities::default(),
            documents: Arc::default(),
            stirred: AtomicBool::new(false),
            obituary,
            pid,
        };
        client.initialize().await?;
        Ok(client)
    }

    async fn initialize(&mut self) -> Result<(), Error> {
        let spec = self.spec.clone();
        let reply = self
            .request("initialize", &capabilities::initialize_params(&spec), spec.startup_timeout)
            .await?;
        let reply = crate::listing::parse_whole("initialize", &reply)?;
        if !reply["capabilities"].is_object() {
            return Err(Error::Malformed("initialize"));
        }
        self.capabilities = Capabilities(reply["capabilities"].clone());
        self.connection.notify("initialized", json!({}));
        if !spec.settings.is_null() {
            self.connection
                .notify("workspace/didChangeConfiguration", json!({"settings": spec.settings}));
        }
        if let Some(solution) = &spec.solution {
            self.connection.notify("solution/open", json!({"solution": uri::from_path(solution)}));
        }
        if !spec.projects.is_empty() {
            let projects: Vec<_> =
                spec.projects.iter().map(|project| uri::from_path(project)).collect();
            self.connection.notify("project/open", json!({"projects": projects}));
        }
        self.signals.send_modify(|signals| signals.stirred = Instant::now());
        Ok(())
    }

    /// The server's process, unless it is behind a socket.
    pub fn pid(&self) -> Option<u32> {
        self.pid
    }

    /// Whether the server has a method.
    pub fn supports(&self, method: Method) -> bool {
        self.capabilities.has(method)
            || self.signals.borrow().registered.values().any(|name| name == method.name())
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
        let mut obituary = self.obituary.clone();
        async move {
            obituary
                .wait_for(Option::is_some)
                .await
                .ok()
                .and_then(|cause| cause.clone())
                .unwrap_or_default()
        }
    }

    pub(crate) fn stir(&self) {
        self.stirred.store(true, Relaxed);
        self.signals.send_modify(|signals| signals.stirred = Instant::now());
    }

    /// Waits until the server has loaded the project, and taken in all that it was told.
    pub async fn ready(&self) -> Result<(), Error> {
        ReadinessLog::around(self.wait_until_ready()).await
    }

    async fn wait_until_ready(&self) -> Result<(), Error> {
        if matches!(self.spec.readiness, Readiness::Notification { .. })
            && self.stirred.swap(false, Relaxed)
        {
            // A server announces a reload at the end of the turn that set it off. The
            // second reply, an error by the protocol, comes after that turn.
            for _ in 0..2 {
                _ = self.request("$/barrier", &json!({}), self.spec.request_timeout).await;
            }
        }
        self.until(|signals| match self.spec.readiness {
            Readiness::Requests => Some(None),
            Readiness::Progress => {
                signals.progress.is_empty().then_some(Some(signals.stirred + QUIET_PERIOD))
            }
            Readiness::Log(_) | Readiness::Notification { .. } => signals.loaded.then_some(None),
        })
        .await
    }

    /// Waits until `holds` gives `Some`, and any instant inside that has passed.
    pub(crate) async fn until(
        &self,
        holds: impl Fn(&Signals) -> Option<Option<Instant>>,
    ) -> Result<(), Error> {
        let mut signals = self.signals.subscribe();
        loop {
            let quiet_until = match holds(&signals.borrow_and_update()) {
                Some(instant) if instant.is_none_or(|instant| instant <= Instant::now()) => {
                    return Ok(());
                }
                pending => pending.flatten(),
            };
            tokio::select! {
                _ = signals.changed() => {}
                () = sleep_until(quiet_until.unwrap_or_else(Instant::now)), if quiet_until.is_some() => {}
                cause = self.stopped() => return Err(Error::Stopped(cause)),
            }
        }
    }

    /// Asks a ready server, and again if it says so or began to reload meanwhile.
    pub(crate) async fn ask(
        &self,
        method: &'static str,
        params: &Value,
    ) -> Result<Box<RawValue>, Error> {
        let (mut pause, mut paused) = (FIRST_RETRY_PAUSE, Duration::ZERO);
        loop {
            self.ready().await?;
            let reloads = self.signals.borrow().reloads;
            match self.request(method, params, self.spec.request_timeout).await {
                Err(Error::Refused { code, .. })
                    if RETRYABLE.contains(&code) && paused < self.spec.request_timeout =>
                {
                    sleep(pause).await;
                    paused += pause;
                    pause = LONGEST_RETRY_PAUSE.min(pause * 2);
                }
                Ok(_) if self.signals.borrow().reloads != reloads => {}
                reply => return reply.inspect(|reply| recording::record(method, reply)),
            }
        }
    }

    async fn request(
        &self,
        method: &'static str,
        params: &Value,
        limit: Duration,
    ) -> Result<Box<RawValue>, Error> {
        let mut log = RequestLog::start(method, params);
        let reply = match timeout(limit, self.connection.request(method, params)).await {
            Err(_) => Err(Error::TimedOut(method, limit)),
            Ok(Err(Error::Stopped(_))) => Err(Error::Stopped(self.stopped().await)),
            Ok(Err(Error::Refused { code: METHOD_NOT_FOUND, .. })) => {
                Err(Error::Unsupported(method))
            }
            Ok(reply) => reply,
        };
        log.finish(&reply);
        reply
    }

    /// Asks the server to exit, and kills it if it does not.
    pub async fn shutdown(&self) {
        let polite = async {
            _ = self.request("shutdown", &Value::Null, self.spec.shutdown_timeout).await;
            self.connection.notify("exit", Value::Null);
            _ = timeout(EXIT_GRACE, self.connection.closed()).await;
        };
        _ = timeout(self.spec.shutdown_timeout, polite).await;
        self.connection.close("it was told to stop".into());
        self.stopped().await;
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        self.connection.close("it was told to stop".into());
    }
}

async fn connect(
    spec: &Spec,
    handler: Handler,
) -> Result<(Arc<Connection>, Option<Process>), Error> {
    match &spec.transport {
        Transport::Stdio(launch) => {
            let cannot_run =
                |error| Error::Stopped(format!("cannot run {}: {error}", launch.program));
            let (process, stdin, stdout) = launch.spawn().await.map_err(cannot_run)?;
            Ok((Connection::open(stdout, stdin, handler), Some(process)))
        }
        Transport::Socket(address) => {
            let stream = timeout(spec.startup_timeout, TcpStream::connect(address))
                .await
                .unwrap_or_else(|late| Err(late.into()));
            let stream = stream
                .map_err(|error| Error::Stopped(format!("cannot connect to {address}: {error}")))?;
            _ = stream.set_nodelay(true);
            let (input, output) = stream.into_split();
            Ok((Connection::open(input, output, handler), None))
        }
    }
}

/// Ends the connection with the process, and the process with the connection.
async fn supervise(
    connection: Arc<Connection>,
    process: Option<Process>,
    announce: watch::Sender<Option<String>>,
) {
    let mut last_words = String::new();
    if let Some(mut process) = process {
        tokio::select! {
            _ = process.wait() => connection.close("it exited".into()),
            _ = connection.closed() => drop(timeout(EXIT_GRACE, process.wait()).await),
        }
        process.kill().await;
        last_words = process.stderr_tail().await;
    }
    let cause = connection.closed().await;
    announce.send_replace(Some(if last_words.is_empty() {
        cause
    } else {
        format!("{cause}; stderr: {last_words}")
    }));
}
