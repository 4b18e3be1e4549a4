//! Answers the program's name lookups with stand-in addresses, so that a connection can be checked by its name.
//!
//! Nothing is looked up here, so no lookup can carry data out.

use std::io::{self, Read, Write};
use std::net::{IpAddr, Ipv4Addr, TcpStream, UdpSocket};
use std::time::Duration;

use parking_lot::Mutex;

use crate::hosts::Host;

pub const PORT: u16 = 53;
/// In the block for benchmarks, which no network routes.
const FIRST_STAND_IN: u32 = Ipv4Addr::new(198, 19, 0, 1).to_bits();
const MAX_NAMES: usize = 10_000;
/// Nothing tells that a program has closed its UDP socket.
const UDP_PATIENCE: Duration = Duration::from_secs(3);
const HEADER_BYTES: usize = 12;
const TYPE_A_CLASS_IN: [u8; 4] = [0, 1, 0, 1];

#[derive(Default)]
pub struct Names(Mutex<Vec<Host>>);

impl Names {
    /// The host that an address stands in for.
    pub fn host_at(&self, address: IpAddr) -> Option<Host> {
        let IpAddr::V4(address) = address.to_canonical() else { return None };
        self.0.lock().get(address.to_bits().checked_sub(FIRST_STAND_IN)? as usize).cloned()
    }

    fn address_of(&self, host: Host) -> Option<Ipv4Addr> {
        let mut hosts = self.0.lock();
        if !hosts.contains(&host) && hosts.len() < MAX_NAMES {
            hosts.push(host.clone());
        }
        let place = hosts.iter().position(|known| *known == host)?;
        Some(Ipv4Addr::from_bits(FIRST_STAND_IN + place as u32))
    }

    /// Over TCP, each message follows its length.
    pub fn serve(&self, mut program: TcpStream) -> io::Result<()> {
        loop {
            let mut length = [0; 2];
            program.read_exact(&mut length)?;
            let mut query = vec![0; u16::from_be_bytes(length).into()];
            program.read_exact(&mut query)?;
            let reply = self.reply_to(&query).ok_or(io::ErrorKind::InvalidData)?;
            program.write_all(&[&(reply.len() as u16).to_be_bytes()[..], &reply].concat())?;
        }
    }

    pub fn serve_datagrams(&self, socket: &UdpSocket) -> io::Result<()> {
        socket.set_read_timeout(Some(UDP_PATIENCE))?;
        let mut query = [0; 1500];
        loop {
            let (length, program) = socket.recv_from(&mut query)?;
            let reply = self.reply_to(&query[..length]).ok_or(io::ErrorKind::InvalidData)?;
            socket.send_to(&reply, program)?;
        }
    }

    /// As RFC 1035 lays it out. A question for anything but an IPv4 address gets an empty answer.
    fn reply_to(&self, query: &[u8]) -> Option<Vec<u8>> {
        let (name, name_end) = read_name(query)?;
        let question = query.get(HEADER_BYTES..name_end + 4)?;
        let host = Host::parse(&name).filter(|_| question.ends_with(&TYPE_A_CLASS_IN));
        let address = host.and_then(|host| self.address_of(host));

        let mut reply = query[..2].to_vec();
        // It is a response with recursion, to one question, and has one answer or none.
        reply.extend([0x81, 0x80, 0, 1, 0, address.is_some().into(), 0, 0, 0, 0]);
        reply.extend(question);
        if let Some(address) = address {
            // The answer points to the question's name, holds for a minute, and has four bytes.
            reply.extend([0xc0, HEADER_BYTES as u8]);
            reply.extend(TYPE_A_CLASS_IN);
            reply.extend([0, 0, 0, 60, 0, 4]);
            reply.extend(address.octets());
        }
        Some(reply)
    }
}

/// The name of the first question, and where it ends.
fn read_name(query: &[u8]) -> Option<(String, usize)> {
    let mut labels = Vec::new();
    let mut at = HEADER_BYTES;
    loop {
        let length = usize::from(*query.get(at)?);
        at += 1;
        if length == 0 {
            return Some((labels.join("."), at));
        }
        if length > 63 || at > HEADER_BYTES + 255 {
            return None;
        }
        labels.push(str::from_utf8(query.get(at..at + length)?).ok()?);
        at += length;
    }
}

#[test]
fn fuzz_a_name_keeps_its_address_and_no_query_panics() {
    let names = Names::default();
    let query = b"ab\x01\0\0\x01\0\0\0\0\0\0\x03API\x08pegboard\x04test\0\0\x01\0\x01";
    let reply = names.reply_to(query).unwrap();
    let address: [u8; 4] = reply[reply.len() - 4..].try_into().unwrap();
    assert_eq!(names.host_at(address.into()), Host::parse("api.pegboard.test"));
    assert_eq!(names.host_at(Ipv4Addr::LOCALHOST.into()), None);

    for mut random in pegboard_fuzz::generators(1) {
        for _ in 0..5000 {
            let mut damaged = query[..random.usize(1..=query.len())].to_vec();
            let place = random.usize(..damaged.len());
            damaged[place] = random.u8(..);
            assert!(names.reply_to(&damaged).is_none_or(|reply| reply[..2] == damaged[..2]));
        }
        assert_eq!(names.reply_to(query).as_ref(), Some(&reply));
    }
}
