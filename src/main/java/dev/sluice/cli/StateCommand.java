package dev.sluice.cli;

import picocli.CommandLine.Command;

@Command(
        description = "Show, set or reset a route's position in its source.",
        subcommands = {StateShowCommand.class, StateSetCommand.class, StateResetCommand.class})
final class StateCommand {}
