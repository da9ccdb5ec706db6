//! Model files, against bytes that are laid out here as the format's description says.

use garchkit_network::{Dense, FileError, NetworkFile, Shape};

const HEADER: &str = r#"{"kind":"test","layers":[{"name":"only","inputs":64,"outputs":32}]}"#;
const SHAPE: Shape = Shape::new(64, 32);

/// The first input's weights are the largest, so every quantisation step is one.
fn weights() -> impl Iterator<Item = i8> {
    (0..64 * 32).map(|index| {
        if index < 32 {
            127
        } else {
            (index % 251 - 125) as i8
        }
    })
}

fn file(header: &str, bias: f32, layers: usize) -> Vec<u8> {
    let mut bytes = b"GARCHKIT\x02\0\0\0".to_vec();
    bytes.extend((header.len() as u32).to_le_bytes());
    bytes.extend(header.as_bytes());
    for _ in 0..layers {
        bytes.extend(1.0_f32.to_le_bytes().repeat(32));
        bytes.extend(bias.to_le_bytes().repeat(32));
        bytes.extend(weights().map(i8::cast_unsigned));
    }
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

fn read(bytes: &[u8]) -> Result<Dense, FileError> {
    let [layer] = NetworkFile::parse(bytes, "test")?.layers([("only", SHAPE)])?;
    Ok(layer)
}

#[test]
fn a_file_is_written_and_read_as_described() {
    let expected = file(HEADER, 0.5, 1);
    let made = Dense::quantise(&weights().map(f32::from).collect::<Vec<_>>(), &[0.5; 32]);
    for layer in [made, read(&expected).unwrap()] {
        assert!(NetworkFile::write("test", &[("only", &layer)]) == expected);
    }
}

#[test]
fn every_cut_and_every_changed_byte_is_refused() {
    let whole = file(HEADER, 0.5, 1);
    for at in 0..whole.len() {
        let cause = if at < 8 {
            FileError::Foreign
        } else {
            FileError::Length
        };
        assert_eq!(read(&whole[..at]).err(), Some(cause), "{at}");
        let mut changed = whole.clone();
        changed[at] ^= 4;
        let refusal = read(&changed).err().unwrap();
        match at {
            0..8 => assert_eq!(refusal, FileError::Foreign),
            8..12 => assert!(matches!(refusal, FileError::Version(_))),
            _ => assert!(
                matches!(refusal, FileError::Damaged | FileError::Length),
                "{at}"
            ),
        }
    }
    assert_eq!(
        read(&[&whole[..], &[0]].concat()).err(),
        Some(FileError::Length)
    );
}

#[test]
fn an_intact_file_that_does_not_fit_is_refused_with_the_cause() {
    let edited = |from, to: &str| file(&HEADER.replace(from, to), 0.5, 1);
    let twice = HEADER.replace("]", r#",{"name":"only","inputs":64,"outputs":32}]"#);
    for (bytes, cause) in [
        (
            edited("test", "other"),
            r#"of the kind "other", not "test""#,
        ),
        (edited("only", "first"), "no layer `only`"),
        (edited("inputs", "rows"), "unknown field `rows`"),
        (edited("64", &usize::MAX.to_string()), "cut short"),
        (
            edited(r#"64,"outputs":32"#, r#"28,"outputs":64"#),
            "`only` has 28 inputs and 64 outputs, but needs 64 inputs and 32 outputs",
        ),
        (file(&twice, 0.5, 2), "has 2 layers"),
        (file(HEADER, f32::NAN, 1), "damaged"),
        (file(HEADER, 1e30, 1), "damaged"),
    ] {
        let message = read(&bytes).err().expect(cause).to_string();
        assert!(message.contains(cause), "{message}");
    }
}
