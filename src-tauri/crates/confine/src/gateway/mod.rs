//! A confined program's only way out: decides on each connection, and carries those that are allowed.

mod dial;
mod proxy;

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub(crate) use dial::Route;
use futures::FutureExt;
use futures::future::{BoxFuture, Shared};
use parking_lot::Mutex;
use pegboard_system::address::is_private;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::sync::Semaphore;
use tokio_util::sync::CancellationToken;

use crate::hosts::Host;
use crate::{Answer, Destination, HostRule, Hosts, Overseer};

const MAX_CONNECTIONS: usize = 512;
const MAX_OPEN_QUESTIONS: usize = 5;
/// A program that tries again at once must not ask again at once.
const DENIAL_LASTS: Duration = Duration::from_secs(60);
const NOT_LISTED: &str = "it is not in confine.hosts";

pub(crate) struct Gateway {
    hosts: Hosts,
    start_hosts: Mutex<Vec<HostRule>>,
    overseer: Arc<dyn Overseer>,
    questions: Mutex<HashMap<Destination, Question>>,
    room: Arc<Semaphore>,
    stop: CancellationToken,
}

enum Question {
    Open(Shared<BoxFuture<'static, Answer>>),
    Allowed,
    Refused(Answer, Instant),
}

/// How a connection came to the gateway.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Arrival {
    /// As a request to the proxy.
    Proxy,
    /// As a connection to a name.
    #[cfg_attr(not(target_os = "linux"), expect(dead_code, reason = "only Linux hands over name lookups"))]
    Name,
    /// As a connection to an address. The program waits in a system call, so the user is not asked.
    Address,
}

/// Leave to connect to one destination.
pub(crate) struct Pass {
    destination: Destination,
    route: Route,
    /// Only a rule allows it, so it ends with that rule.
    is_by_rule: bool,
}

impl Gateway {
    pub fn new(
        hosts: Hosts,
        start_hosts: Vec<HostRule>,
        overseer: Arc<dyn Overseer>,
        stop: CancellationToken,
    ) -> Arc<Self> {
        Arc::new(Self {
            hosts,
            start_hosts: Mutex::new(start_hosts),
            overseer,
            questions: Mutex::default(),
            room: Arc::new(Semaphore::new(MAX_CONNECTIONS)),
            stop,
        })
    }

    pub fn close_start_hosts(&self) {
        self.start_hosts.lock().clear();
    }

    pub fn rules(&self) -> Vec<HostRule> {
        self.hosts.0.borrow().clone()
    }

    /// Runs `work` until the program has ended. Past the limit of connections it is dropped, which closes its own.
    pub fn spawn(&self, work: impl Future<Output = io::Result<()>> + Send + 'static) {
        let Ok(permit) = self.room.clone().try_acquire_owned() else {
            return tracing::warn!("a confined program has {MAX_CONNECTIONS} connections, and gets no more");
        };
        tokio::spawn(self.stop.clone().run_until_cancelled_owned(async move {
            if let Err(error) = work.await {
                tracing::debug!("a confined program's connection ended: {error}");
            }
            drop(permit);
        }));
    }

    /// The error is why it is refused.
    pub async fn admit(self: &Arc<Self>, destination: Destination, arrival: Arrival) -> Result<Pass, String> {
        let pass = self.judge(destination.clone(), arrival).await;
        self.overseer.note(&destination, pass.as_ref().err().map(String::as_str));
        pass
    }

    async fn judge(self: &Arc<Self>, destination: Destination, arrival: Arrival) -> Result<Pass, String> {
        let is_start_host = self.start_hosts.lock().iter().any(|rule| rule.allows(&destination));
        if !is_start_host && !self.hosts.allow(&destination) {
            self.ask(&destination, arrival).await?;
        }
        let is_by_rule = self.hosts.allow(&destination);
        // A name is looked up only now, since a lookup alone can carry data out.
        let mut addresses = addresses_of(&destination).await;
        if matches!(destination.host, Host::Name(_)) && !is_start_host {
            self.leave_out_private(&mut addresses)?;
        }
        let may_use_proxy = arrival == Arrival::Proxy || destination.is_web();
        let route = Route::new(&destination, addresses, may_use_proxy)?;
        Ok(Pass { destination, route, is_by_rule })
    }

    /// Whoever owns a name can point it at this machine or its network, so such an address must be listed itself.
    fn leave_out_private(&self, addresses: &mut Vec<SocketAddr>) -> Result<(), String> {
        let as_destination =
            |address: &SocketAddr| Destination { host: address.ip().into(), port: address.port() };
        let first = addresses.first().map(as_destination);
        addresses.retain(|address| !is_private(address.ip()) || self.hosts.allow(&as_destination(address)));
        match first {
            Some(private) if addresses.is_empty() => Err(format!(
                "it resolves to a private address; if that is right, add {private} to confine.hosts"
            )),
            _ => Ok(()),
        }
    }

    async fn ask(self: &Arc<Self>, destination: &Destination, arrival: Arrival) -> Result<(), String> {
        match self.question(destination, arrival)?.await {
            Answer::Once | Answer::UntilItStops => Ok(()),
            Answer::Denied => Err(format!("{NOT_LISTED}, and the user denied it")),
            Answer::Unanswered => Err(format!("{NOT_LISTED}, and nobody answered the question")),
        }
    }

    /// Connections to one destination share one question.
    fn question(
        self: &Arc<Self>,
        destination: &Destination,
        arrival: Arrival,
    ) -> Result<BoxFuture<'static, Answer>, String> {
        let mut questions = self.questions.lock();
        questions.retain(
            |_, question| !matches!(question, Question::Refused(_, at) if at.elapsed() > DENIAL_LASTS),
        );
        let open_count = questions.values().filter(|question| matches!(question, Question::Open(_))).count();
        match questions.get(destination) {
            Some(Question::Allowed) => Ok(std::future::ready(Answer::UntilItStops).boxed()),
            _ if arrival == Arrival::Address => Err(NOT_LISTED.into()),
            Some(Question::Refused(answer, _)) => Ok(std::future::ready(*answer).boxed()),
            Some(Question::Open(answer)) => Ok(answer.clone().boxed()),
            None if open_count >= MAX_OPEN_QUESTIONS => {
                Err(format!("{NOT_LISTED}, and {MAX_OPEN_QUESTIONS} questions about other hosts are open"))
            }
            None => {
                // The question outlasts a connection that gives up, so that a late "always" still counts.
                let asking =
                    self.stop.clone().run_until_cancelled_owned(self.clone().put(destination.clone()));
                let answer =
                    tokio::spawn(asking).map(|ended| ended.ok().flatten().unwrap_or(Answer::Unanswered));
                let answer = answer.boxed().shared();
                questions.insert(destination.clone(), Question::Open(answer.clone()));
                Ok(answer.boxed())
            }
        }
    }

    async fn put(self: Arc<Self>, destination: Destination) -> Answer {
        let answer = self.overseer.ask(&destination).await;
        let mut questions = self.questions.lock();
        match answer {
            Answer::Once => questions.remove(&destination),
            Answer::UntilItStops => questions.insert(destination, Question::Allowed),
            Answer::Denied | Answer::Unanswered => {
                questions.insert(destination, Question::Refused(answer, Instant::now()))
            }
        };
        answer
    }

    /// Waits until no rule allows what one did.
    async fn withdrawn(&self, pass: &Pass) {
        let mut rules = self.hosts.0.subscribe();
        let is_withdrawn = |rules: &Vec<HostRule>| {
            pass.is_by_rule && !rules.iter().any(|rule| rule.allows(&pass.destination))
        };
        // Waiting fails only when the sender is gone, and `self` holds it.
        rules.wait_for(is_withdrawn).await.ok();
    }

    /// Copies both ways, until either side closes or the rule is withdrawn.
    pub async fn carry(
        &self,
        pass: &Pass,
        mut inside: impl AsyncRead + AsyncWrite + Unpin,
        mut outside: TcpStream,
    ) -> io::Result<()> {
        tokio::select! {
            copied = tokio::io::copy_bidirectional(&mut inside, &mut outside) => copied.map(drop),
            () = self.withdrawn(pass) => Ok(()),
        }
    }
}

impl Pass {
    pub async fn connect(&self) -> io::Result<TcpStream> {
        self.route.connect(&self.destination).await
    }
}

/// Empty for a name that this machine cannot resolve, though the user's proxy may.
async fn addresses_of(Destination { host, port }: &Destination) -> Vec<SocketAddr> {
    let at_port = |address: IpAddr| SocketAddr::new(address, *port);
    match host {
        Host::Loopback => vec![at_port(Ipv4Addr::LOCALHOST.into()), at_port(Ipv6Addr::LOCALHOST.into())],
        Host::Address(address) => vec![at_port(*address)],
        Host::Name(name) => {
            tokio::net::lookup_host((name.as_str(), *port)).await.into_iter().flatten().collect()
        }
    }
}
