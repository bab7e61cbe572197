//! Every vector, each in its own release. The vectors come from running the providers' Go code.

use serde_json::Value as Json;

use super::{Element, Era, HashRule, Piece, SdkType, SetHash, Subject, Sum, lower, spellings};
use crate::flatmap::{FlatMap, Node};
use crate::provider::Draft;
use crate::provider::{Counters, StateIndex};

fn flat(strings: &Json, prefix: &str) -> FlatMap<'static> {
    let entry = |(key, value): (&String, &Json)| {
        (
            format!("{prefix}{key}").into(),
            value.as_str().unwrap().to_owned(),
        )
    };
    FlatMap::new(strings.as_object().unwrap().iter().map(entry).collect()).unwrap()
}

fn release(name: &str) -> Era {
    let (project, version) = name.split_once('v').unwrap();
    let parts: Vec<u8> = version
        .split('.')
        .map(|part| part.parse().unwrap())
        .collect();
    (if project.is_empty() {
        Era::Tf
    } else {
        Era::Provider
    })(parts[0], parts[1], parts[2])
}

fn leak<T>(value: T) -> &'static T {
    Box::leak(value.into())
}

/// The kind that a vector's made-up schema describes.
fn kind(schema: &Json) -> SdkType {
    let element = || match schema["fields"].as_object() {
        Some(fields) => {
            let settable = fields
                .iter()
                .filter(|(_, field)| field["computed_only"] != true);
            leak(SdkType::Object(
                settable
                    .map(|(name, field)| (&*name.clone().leak(), kind(field)))
                    .collect::<Vec<_>>()
                    .leak(),
            ))
        }
        None => leak(kind(&schema["elem"])),
    };
    match schema["type"].as_str().unwrap() {
        "string" => SdkType::String,
        "bool" => SdkType::Bool,
        "int" => SdkType::Int,
        "float" => SdkType::Float,
        "map" => SdkType::Map,
        "list" => SdkType::List(element()),
        _ => SdkType::Set(
            element(),
            if schema["hash"] == "default" {
                SetHash::Default
            } else {
                SetHash::Bare
            },
        ),
    }
}

fn rule(vector: &Json) -> &'static HashRule {
    let name = vector["type"].as_str().unwrap();
    if name == "synthetic" {
        let piece = match vector["function"].as_str().unwrap() {
            "HashInt" => Piece::With(|element, _| element.int("").map(|number| number.to_string())),
            _ => match kind(&vector["schema"]) {
                SdkType::Set(element, _) => Piece::Default(element),
                other => panic!("{other:?} is no set"),
            },
        };
        return leak(HashRule::sets(
            &[],
            &[],
            leak([piece, Piece::Changes(Era::Tf(0, 6, 9))]),
        ));
    }
    let is_about = |rule: &&HashRule| match (&rule.subject, vector["attribute"].as_str()) {
        (Subject::Sets(sets), Some(set)) => sets.contains(&set),
        (Subject::Id(_), set) => set.is_none(),
        _ => false,
    };
    let rules = crate::registry::named(name.split('_').next().unwrap())
        .hashes
        .iter();
    rules
        .filter(|rule| rule.types.contains(&name))
        .find(is_about)
        .unwrap_or_else(|| panic!("no rule for {vector}"))
}

fn assert_block_device(vector: &Json) {
    let before = flat(&vector["element"], "block_device.0.");
    let step = crate::registry::named("aws")
        .migrations
        .iter()
        .find(|step| step.types == ["aws_instance"])
        .unwrap();
    let mut draft = Draft::new(&before);
    (step.run)(&mut draft, &StateIndex::new(&[])).unwrap();
    let (after, _) = draft.finish(&before, Counters::Recount);
    let written: Vec<_> = after
        .iter()
        .filter(|(key, _)| key.starts_with(vector["attribute"].as_str().unwrap()))
        .collect();
    assert_eq!(
        written,
        flat(&vector["result"], "").iter().collect::<Vec<_>>()
    );
}

#[test]
fn every_vector_is_reproduced() {
    let lines = std::fs::read_to_string(concat!(
        env!("CARGO_MANIFEST_DIR"),
        "/testdata/vectors/hashes.jsonl"
    ))
    .unwrap();
    let mut wrong = Vec::new();
    for line in lines.lines() {
        let vector: Json = serde_json::from_str(line).unwrap();
        if vector["function"] == "writeV1BlockDevice" {
            assert_block_device(&vector);
            continue;
        }
        let (rule, release) = (rule(&vector), release(vector["release"].as_str().unwrap()));
        let values = flat(vector.get("element").unwrap_or(&vector["flat"]), "");
        let element = values
            .get("")
            .map_or(Element::of(&values), |text| Element(Node::Leaf(text)));
        let (prefix, expected) = match rule.subject {
            Subject::Id(prefix) => (prefix(element, release), &vector["id"]),
            Subject::Sets(_) => (String::new(), &vector["key"]),
        };
        // `validate` tries the first release of each era, so that must give the same.
        let era = rule.eras().into_iter().find(|era| *era <= release).unwrap();
        for sum in [release, era].map(|release| rule.sum(element, release)) {
            if !matches!(sum, Ok(Sum::Is(sum)) if *expected == format!("{prefix}{sum}")) {
                wrong.push(format!("{sum:?} for {line}"));
            }
        }
    }
    assert_eq!(lines.lines().count(), 493);
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn a_32_bit_build_prints_other_keys() {
    // The checksum of "a", as the amd64 and 386 builds of Terraform wrote it.
    assert_eq!(
        spellings(super::crc("a")),
        [3_904_355_907, 390_611_389, 390_611_389, -390_611_389]
    );
    assert_eq!(
        spellings(1 << 31),
        [2_147_483_648, -2_147_483_648, 0, -2_147_483_648]
    );
    assert_eq!(spellings(7), [7; 4]);
}

#[test]
fn lower_case_is_go_s() {
    assert_eq!(lower("ΟΔΟΣ İ"), "οδοσ i");
}
