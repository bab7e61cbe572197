//! IP protocols, as the hashes of security groups and network ACLs spell them.

use crate::hash::{Era, lower};

/// IANA's keywords from -1 on, with `?` where the provider has none.
const NAMES: &str = "all hopopt icmp igmp ggp ipv4 st tcp cbt egp igp bbn-rcc-mon nvp-ii pup argus emcon xnet chaos \
    udp mux dcn-meas hmp prm xns-idp trunk-1 trunk-2 leaf-1 leaf-2 rdp irtp iso-tp4 netblt mfe-nsp merit-inp dccp \
    3pc idpr xtp ddp idpr-cmtp tp++ il ipv6 sdrp ipv6-route ipv6-frag idrp rsvp gre dsr bna esp ah i-nlsp swipe narp \
    mobile tlsp ? ipv6-icmp ipv6-nonxt ipv6-opts ? cftp ? sat-expak kryptolan rvd ippc ? sat-mon visa ipcv cpnx cphb \
    wsn pvp br-sat-mon sun-nd wb-mon wb-expak iso-ip vmtp secure-vmtp vines ttp nsfnet-igp dgp tcf eigrp ospfigp \
    sprite-rpc larp mtp ax.25 ipip micp scc-sp etherip encap ? gmtp ifmp pnni pim aris scps qnx a/n ipcomp snp \
    compaq-peer ipx-in-ip vrrp pgm ? l2tp dd iatp stp srp uti smp sm ptp isis-over-ipv4 fire crtp crudp sscopmce \
    iplt sps pipe sctp fc rsvp-e2e-ignore mobility-header udplite mpls-in-ip manet hip shim6 wesp rohc";

fn table() -> impl Iterator<Item = (i64, &'static str)> {
    (-1..)
        .zip(NAMES.split(' '))
        .filter(|(_, name)| *name != "?")
}

/// Network ACLs hash the number. A name that the release does not know is 0.
pub(super) fn number(protocol: &str, release: Era) -> String {
    let is_known = |number| match number {
        -1 | 1 | 6 | 17 => true,
        50 | 51 => release >= Era::Tf(0, 6, 0),
        112 => release >= Era::Tf(0, 8, 8),
        _ => release >= Era::Provider(1, 25, 0),
    };
    if protocol.parse::<i64>().is_ok() {
        return protocol.to_owned();
    }
    table()
        .find(|(number, name)| *name == protocol && is_known(*number))
        .map_or(0, |(number, _)| number)
        .to_string()
}

/// Security groups hash the name of the commonest protocols.
pub(super) fn name(protocol: &str, release: Era) -> String {
    let is_named = |number| {
        matches!(number, 1 | 6 | 17) || matches!(number, 50 | 51) && release < Era::Tf(0, 7, 5)
    };
    match lower(protocol) {
        _ if release < Era::Tf(0, 6, 15) => protocol.to_owned(),
        all if all == "all" => "-1".to_owned(),
        other => table()
            .find(|(number, _)| other.parse() == Ok(*number) && is_named(*number))
            .map_or(other, |(_, name)| name.to_owned()),
    }
}

/// The number for a name and the name for a number, since a refresh turns one into the other.
pub(super) fn other_spelling(protocol: &str) -> Option<String> {
    table().find_map(|(number, name)| match number.to_string() {
        number if name == protocol => Some(number),
        number => (number == protocol).then(|| name.to_owned()),
    })
}
