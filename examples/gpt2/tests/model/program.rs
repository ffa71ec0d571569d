//! The program, as a user runs it.

use crate::SMALL_MODEL;
use gpt2::Source;
use std::net::TcpListener;
use std::process::Command;

fn gpt2(model: &str, prompt: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_gpt2"));
    command.args(["--model", model, "--tokens", "4", prompt]);
    command
}

#[track_caller]
fn assert_refused(command: &mut Command, cause: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.code() == Some(1) && output.stdout.is_empty() && message.contains(cause),
        "{message}"
    );
}

#[test]
fn it_writes_the_continuation_alone_to_stdout() {
    let output = gpt2(SMALL_MODEL, "1, 2, 3, 4, 5, 6,").args(["--quantise", "8"]).output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && message.contains("4 tokens, at"), "{message}");
    assert_eq!(String::from_utf8_lossy(&output.stdout), " 7, 8,\n");
}

#[test]
fn a_prompt_has_to_fit_the_context() {
    assert_refused(&mut gpt2(SMALL_MODEL, ""), "the prompt is empty");
    assert_refused(
        &mut gpt2(SMALL_MODEL, &" a".repeat(1025)),
        "1025 tokens, but the model's context holds 1024",
    );
}

#[test]
fn a_bad_folder_is_refused_with_the_cause() {
    let (source, folder) = (Source::new(SMALL_MODEL).unwrap(), tempfile::tempdir().unwrap());
    let read = |file| std::fs::read(source.file(file).unwrap()).unwrap();
    let write = |file, bytes: &[u8]| std::fs::write(folder.path().join(file), bytes).unwrap();
    let refused =
        |cause| assert_refused(&mut gpt2(folder.path().to_str().unwrap(), "Hello"), cause);

    refused("has no `config.json`");
    write("config.json", br#"{"model_type": "bert"}"#);
    refused("its architecture is \"bert\"");
    let config = String::from_utf8(read("config.json")).unwrap();
    write("config.json", config.replacen('{', r#"{"n_inner": 0,"#, 1).as_bytes());
    refused("its `n_inner` is missing or wrong");
    write("config.json", &read("config.json")[..100]);
    refused("it is cut off");
    write("config.json", &["\u{feff}".as_bytes(), &read("config.json")].concat());
    write("tokenizer.json", &read("tokenizer.json")[..100]);
    refused("tokenizer.json` is cut off");
    write("tokenizer.json", &["\u{feff}".as_bytes(), &read("tokenizer.json")].concat());
    refused("has no `model.safetensors`");
    write("model.safetensors", &read("model.safetensors")[..1 << 20]);
    refused("model.safetensors` is cut off");
    assert_refused(&mut gpt2("./no/such/folder", "Hello"), "there is no folder");
}

#[test]
fn a_hub_that_cannot_be_reached_is_named() {
    // It hangs up on every caller.
    let (hub, home) = (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap());
    let mut command = gpt2(SMALL_MODEL, "Hello");
    command.env("HF_ENDPOINT", format!("http://{}", hub.local_addr().unwrap()));
    std::thread::spawn(move || hub.incoming().for_each(drop));
    assert_refused(command.env("HF_HUB_CACHE", home.path()), "cannot reach Hugging Face");
}
