#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iostream>
#include <map>
#include <sstream>

#include "cli/commands.h"
#include "cli/objects/objects_command.h"
#include "cli/output/output.h"
#include "model/text.h"

namespace colonnade::cli {
namespace {

CLI::Validator Positive() { return CLI::Range(1, INT32_MAX).description(""); }

CLI::Option* AddData(CLI::App& command, Location& location) {
  return command
      .add_option("--data", location.data,
                  "A directory, made if need be, or mongodb://HOST:PORT/DB")
      ->type_name("DIR");
}

void AddOptions(CLI::App& command, Options& options) {
  command
      .add_option("--memory", options.memory_bytes,
                  "Bounds caches and buffers, such as 256M [a quarter of the machine's]")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->type_name("SIZE");
  const auto add_file = [&](const char* name, std::string& file, const char* variable,
                            const char* summary) {
    command.add_option(name, file, summary)->type_name("FILE")->envname(variable)->group("TLS");
  };
  add_file("--tls-cert", options.tls.certificate, "COLONNADE_TLS_CERT", "This side's certificate");
  add_file("--tls-key", options.tls.key, "COLONNADE_TLS_KEY", "Its private key");
  add_file("--tls-ca", options.tls.authority, "COLONNADE_TLS_CA", "Who signs the other side's");
}

// Returns the group of which exactly one option must be given.
CLI::App& AddLocation(CLI::App& command, Location& location) {
  CLI::App& where = *command.add_option_group("Location")->require_option(1);
  AddData(where, location);
  where.add_option("--connect", location.connect, "A server")->type_name("HOST:PORT");
  AddOptions(command, location.options);
  command.add_flag("--read-only", location.options.read_only,
                   "Change nothing in the directory, and share it with other readers");
  return where;
}

// Adds an option that takes one of some words.
template <class Target, class Value>
CLI::Option* AddChoice(CLI::App& command, const char* name, Target& target,
                       const std::map<std::string, Value>& choices, const char* summary) {
  const auto choose = [&target, choices](const std::string& word) { target = choices.at(word); };
  return command.add_option_function<std::string>(name, choose, summary)
      ->check(CLI::IsMember(choices).description(""))
      ->type_name("WORD");
}

CLI::App& AddShell(CLI::App& program, ShellCommand& shell) {
  CLI::App& command = *program.add_subcommand("shell", "Run HQL, by hand or from a script");
  AddLocation(command, shell.location);
  ShellOptions& options = shell.options;
  command.add_option("-e,--execute", options.execute, "Run this text, as a batch")
      ->type_name("HQL");
  command.add_option("--command-file", options.command_file, "Run this file, as a batch")
      ->type_name("FILE");
  AddChoice(command, "--format", options.format,
            std::map<std::string, Format>{{"table", Format::kTable},
                                          {"csv", Format::kCsv},
                                          {"jsonl", Format::kJsonl},
                                          {"tsv", Format::kTsv}},
            "table, csv, jsonl, or Hypertable's tsv [table when typing, else tsv]");
  AddChoice(command, "--dialect", options.dialect,
            std::map<std::string, hql::Dialect>{{"sql", hql::Dialect::kSql},
                                                {"hypertable", hql::Dialect::kHypertable}},
            "sql, or hypertable for its rules of deletes, counters, times and files [sql]")
      ->take_last();
  command.add_flag("--raw", options.raw,
                   "Exact bytes, even if a terminal or a spreadsheet would act on them");
  command.add_flag("--batch", options.batch, "No greeting or prompt; stop at the first error");
  command.add_flag("--test-mode", options.test_mode,
                   "A batch that echoes, and goes on after errors");
  command.add_flag("--no-prompt", options.no_prompt, "Read plain lines");
  command.add_flag("--silent", options.silent, "Print results only, not even errors");
  command.add_option("--namespace", options.start_namespace, "Start here")->type_name("PATH");
  command
      .add_option_function<std::string>(
          "--timestamp-format",
          [&options](const std::string& format) { options.nanoseconds = format != "default"; },
          "default (local time) or nanoseconds")
      ->check(CLI::IsMember({"default", "nanoseconds", "nanos", "usecs"}).description(""))
      ->type_name("FORMAT");
  command.add_flag("-v,--verbose", options.verbose, "Report errors on stderr, with their codes");
  command.add_flag("--profile", options.profile, "Report the size and time of each SELECT");
  command.add_flag("--output-only", shell.output_only, "Exit with 0 if the server is not there");
  // Hypertable's scripts pass these, which mean nothing here.
  for (const char* name : {"--config", "-t,--timeout", "--no-log-sync", "--notification-address"}) {
    command.add_option(name)->group("");
  }
  for (const char* name : {"--silent-startup", "--quiet"}) command.add_flag(name)->group("");
  return command;
}

CLI::App& AddServe(CLI::App& program, ServeCommand& serve) {
  CLI::App& command = *program.add_subcommand("serve", "Serve clients until SIGTERM");
  AddData(command, serve.location)->required();
  AddOptions(command, serve.location.options);
  command.add_option("--listen", serve.listen, "Where to listen")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command
      .add_option("--file-root", serve.options.file_root,
                  "Let HQL and backups use the files beneath this")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
      ->type_name("DIR");
  command.add_flag("--allow-shutdown", serve.allow_shutdown, "Let a client stop the server");
  command.add_option("--max-connections", serve.options.max_connections, "Refuse any more")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N")
      ->capture_default_str();
  command.add_option("--max-handles", serve.options.max_handles, "Likewise, for each client")
      ->check(Positive())
      ->type_name("N")
      ->capture_default_str();
  command
      .add_option_function<unsigned>(
          "--call-timeout",
          [&serve](unsigned time) { serve.options.call_timeout = std::chrono::seconds(time); },
          "Stop any call that runs this long")
      ->check(Positive())
      ->type_name("SECONDS");
  command
      .add_option_function<unsigned>(
          "--idle-timeout",
          [&serve](unsigned time) { serve.options.idle_timeout = std::chrono::seconds(time); },
          "Expire scanners and snapshots that are idle this long")
      ->check(Positive())
      ->type_name("SECONDS")
      ->default_str("1800");
  CLI::Option* const bigtable =
      command.add_option("--bigtable", serve.bigtable, "Also serve Bigtable's clients here")
          ->type_name("HOST:PORT");
  command
      .add_option("--bigtable-identity", serve.bigtable_identity,
                  "With --grants, whose rights Bigtable's clients have")
      ->needs(bigtable)
      ->type_name("NAME")
      ->group("TLS");
  command.add_option("--http", serve.http, "Answer /metrics and /health here")
      ->type_name("HOST:PORT");
  command
      .add_option_function<unsigned>(
          "--slow-query-ms",
          [&serve](unsigned time) {
            serve.location.options.slow_query_time = std::chrono::milliseconds(time);
          },
          "Log the queries that last this long")
      ->type_name("N");
  command.add_option("--grants", serve.grants_file, "Who may read, write and administer what")
      ->type_name("FILE")
      ->group("TLS");
  command.add_flag("--insecure", serve.insecure, "Listen beyond loopback without it")->group("TLS");
  return command;
}

CLI::App& AddConsole(CLI::App& program, ConsoleCommand& console) {
  CLI::App& command = *program.add_subcommand("console", "Browse, query and import in a web page");
  AddLocation(command, console.location);
  command.add_option("--listen", console.listen, "Where to listen, on loopback [a free port]")
      ->type_name("HOST:PORT");
  command.add_flag("!--no-browser", console.opens_browser, "Only print the link");
  return command;
}

CLI::App& AddImport(CLI::App& program, ImportCommand& importer) {
  using import::Duplicates;
  CLI::App& command =
      *program.add_subcommand("import", "Put a CSV, TSV or JSON Lines file in a table");
  AddLocation(command, importer.location);
  import::ImportOptions& options = importer.options;
  formats::RecordOptions& file = options.file;
  command.add_option("FILE", file.path, "It may be gzipped")->required();
  command.add_option("--table", options.table, "It is created if need be")
      ->required()
      ->type_name("NAME");
  CLI::Option* const key =
      command
          .add_option("--key", options.key,
                      "The key; repeat it for several columns [row, id, or the first]")
          ->allow_extra_args(false)
          ->type_name("COLUMN");
  command.add_flag("--number-rows", options.number_rows, "Number the rows instead, after the last")
      ->excludes(key);
  AddChoice(
      command, "--duplicates", options.duplicates,
      std::map<std::string, Duplicates>{{"first", Duplicates::kFirst}, {"last", Duplicates::kLast}},
      "Where a key repeats, keep its first or its last record");
  command.add_option("--type", options.types, "Give a column this type [the narrowest that fits]")
      ->allow_extra_args(false)
      ->type_name("COLUMN=TYPE");
  command.add_flag("--text", options.text, "Give all other columns the type TEXT");
  command.add_option("--null", options.nulls, "A word that stands for NULL in every column")
      ->allow_extra_args(false)
      ->type_name("WORD");
  command.add_option("--family", options.family, "Make the columns qualifiers of this family")
      ->type_name("NAME");
  AddChoice(
      command, "--format", file.format,
      std::map<std::string, formats::RecordFormat>{{"csv", formats::RecordFormat::kCsv},
                                                   {"tsv", formats::RecordFormat::kCsv},
                                                   {"jsonl", formats::RecordFormat::kJsonLines}},
      "csv, tsv or jsonl [as the file looks]");
  command.add_option("--encoding", file.encoding, "As iconv names it, or binary")
      ->capture_default_str();
  const auto set_delimiter = [&file](const std::string& text) {
    const bool is_tab = text == "tab" || text == "\\t";
    if (!is_tab && text.size() != 1) {
      throw CLI::ValidationError("--delimiter", "it must be tab, or one character");
    }
    file.delimiter = is_tab ? '\t' : text[0];
  };
  command.add_option_function<std::string>("--delimiter", set_delimiter,
                                           "A character, or tab [found]");
  command.add_option("--header-line", file.header_line, "The line that names the columns [found]")
      ->check(Positive())
      ->type_name("N");
  command.add_option("--columns", file.columns, "The columns of a file without a header")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->type_name("A,B");
  const auto set_escape = [&file](const std::string& text) {
    if (text.size() != 1) {
      throw CLI::ValidationError("--escape", "it must be one character, such as '\\'");
    }
    file.escape = text[0];
  };
  command
      .add_option_function<std::string>("--escape", set_escape,
                                        "What makes a quote or a delimiter text, such as '\\'")
      ->type_name("CHARACTER");
  command.add_flag("!--no-quotes", file.quotes, "Quotes are plain text");
  command.add_flag("--raw", file.raw, "Keep the apostrophe that guards a formula");
  command.add_flag("--keep-spaces", file.keep_spaces, "Spaces around a value belong to it");
  command.add_flag("--short-rows", file.short_rows, "A record may lack its last fields");
  return command;
}

CLI::App& AddExport(CLI::App& program, ExportCommand& exporter) {
  CLI::App& command = *program.add_subcommand("export", "Write a table or a query to a file");
  AddLocation(command, exporter.location);
  command.add_option("SOURCE", exporter.source, "A table, or a SELECT")->required();
  command.add_option("FILE", exporter.file, "It ends in .csv or .jsonl, and may add .gz")
      ->required();
  command.add_flag("--raw", exporter.raw, "Do not guard values that look like formulas");
  command.add_flag("--live", exporter.live, "Read the table page by page, on many snapshots");
  return command;
}

CLI::App& AddWatch(CLI::App& program, WatchCommand& watch) {
  CLI::App& command = *program.add_subcommand("watch", "Print a table's changes as JSON Lines");
  AddLocation(command, watch.location);
  command.add_option("TABLE", watch.table, "It needs a CHANGE_STREAM")->required();
  command.add_option("--after", watch.after, "Start after this [at the oldest that is kept]")
      ->type_name("TOKEN");
  command.add_option("--token-file", watch.token_file, "Keep the place here, and go on from it")
      ->type_name("FILE");
  command.add_option("--wait", watch.wait_seconds, "End once nothing has come for so long [never]")
      ->check(CLI::Range(0.0, 1e9).description(""))
      ->type_name("SECONDS");
  return command;
}

CLI::App& AddBackup(CLI::App& program, BackupCommand& backup) {
  CLI::App& command = *program.add_subcommand("backup", "Add a backup to a directory of them");
  AddLocation(command, backup.location);
  command
      .add_option("BACKUPS", backup.directory, "With --connect, beneath the server's --file-root")
      ->required();
  command.add_option("--keep", backup.keep, "Then remove all but the newest so many")
      ->check(Positive())
      ->type_name("N");
  return command;
}

CLI::App& AddRestore(CLI::App& program, RestoreCommand& restore) {
  CLI::App& command = *program.add_subcommand("restore", "Make a new database of a backup");
  command.add_option("BACKUPS", restore.directory, "The directory of backups")->required();
  command.add_option("--data", restore.destination, "A new or empty directory")
      ->type_name("DIR")
      ->required();
  command.add_option("--id", restore.id, "Which backup [the newest]")->type_name("N");
  return command;
}

CLI::App& AddVerify(CLI::App& program, VerifyCommand& verify) {
  CLI::App& command =
      *program.add_subcommand("verify", "Check files, tables and indexes, or backups");
  AddLocation(command, verify.location)
      .add_option("--backups", verify.backups, "A directory of backups, to list and check")
      ->type_name("DIR");
  command.add_flag("--salvage", verify.location.options.salvage,
                   "If the log is damaged, give up the commits from there on");
  return command;
}

CLI::App& AddCopy(CLI::App& program, CopyCommand& copy) {
  CLI::App& command = *program.add_subcommand(
      "copy", "Copy tables from one database to another, or go on with that");
  command
      .add_option("FROM", copy.from, "A directory, thrift://HOST:PORT or mongodb://HOST:PORT/DB")
      ->required();
  command.add_option("TO", copy.to, "Likewise")->required();
  command.add_option("PATH,--table,--namespace", copy.path, "Only this table or namespace");
  command.add_option("--threads", copy.threads, "Parts that are copied at once")
      ->check(CLI::Range(1, 256).description(""))
      ->capture_default_str();
  AddOptions(command, copy.options);
  return command;
}

void AddSelection(CLI::App& verb, ObjectsCommand& objects) {
  verb.add_option("--start", objects.start, "The first key")->type_name("KEY");
  verb.add_option("--end", objects.end, "The last key")->type_name("KEY");
  verb.add_option("--where", objects.where, "Such as \"temp > 0 AND station = 'a'\"")
      ->type_name("TEST");
  verb.add_option("--limit", objects.limit, "At most so many objects")->type_name("N");
}

CLI::App& AddObjects(CLI::App& program, Location& location, ObjectsCommand& objects) {
  using enum ObjectsCommand::Verb;
  CLI::App& command = *program.add_subcommand("objects", "Store and query Avro records");
  AddLocation(command, location);
  command.require_subcommand(1)->fallthrough();
  const auto add = [&](ObjectsCommand::Verb verb, const char* name,
                       const char* summary) -> CLI::App& {
    CLI::App& added = *command.add_subcommand(name, summary);
    added.footer("It also takes --data DIR or --connect HOST:PORT.")->callback([&objects, verb] {
      objects.verb = verb;
    });
    added.add_option("STORE", objects.store, "Its name")->required();
    return added;
  };
  CLI::App& define = add(kDefine, "define", "Make a store, or give it a new version of its schema");
  define.add_option("SCHEMA", objects.file, "An Avro schema file")->required();
  define.add_option("--mapping", objects.mapping, "Gora's XML")->type_name("FILE");
  define.add_option("--key-type", objects.key_type, "[that of the first key]")
      ->check(CLI::IsMember({"string", "int", "long"}));
  CLI::App& import = add(kImport, "import", "Put the records of a file");
  import.add_option("FILE", objects.file, ".avro or .jsonl")->required();
  import.add_option("--key", objects.key_field, "The field that holds each key")
      ->type_name("FIELD")
      ->required();
  CLI::App& save = add(kExport, "export", "Write the objects to a file, in key order");
  save.add_option("FILE", objects.file, ".avro or .jsonl")->required();
  save.add_option("--codec", objects.codec, "null, deflate, snappy, zstandard, bzip2 or xz")
      ->capture_default_str();
  CLI::App& get = add(kGet, "get", "Print objects as JSON, by key");
  get.add_option("KEY", objects.keys)->required();
  CLI::App& query = add(kQuery, "query", "Print objects as JSON, in key order");
  query.add_flag("--count", objects.count, "Print only how many there are");
  query.add_flag("--explain", objects.explain, "Print only how they would be found");
  CLI::App& erase = add(kDelete, "delete", "Delete objects, or some of their fields");
  CLI::Option* const keys = erase.add_option("KEY", objects.keys);
  erase.add_flag("--all", objects.all, "Every object")->excludes(keys);
  for (CLI::App* verb : {&save, &query, &erase}) AddSelection(*verb, objects);
  keys->excludes("--start", "--end");
  for (CLI::App* verb : {&get, &query, &erase}) {
    verb->add_option("--fields", objects.fields, "Only these")
        ->delimiter(',')
        ->allow_extra_args(false)
        ->type_name("A,B");
  }
  for (CLI::App* verb : {&get, &query}) {
    verb->add_flag("--with-keys", objects.with_keys, "Print each key beside its object");
  }
  for (CLI::App* verb : {&save, &get, &query}) {
    verb->add_flag("--avro-json", objects.avro_json, "Name the branch of every union");
  }
  return command;
}

// Hypertable's shell takes any unique prefix of a long option, and settings such as
// --Hypertable.X.Y=value, which are dropped here.
void AdaptShellArguments(const CLI::App& shell, std::vector<std::string>& arguments) {
  std::erase_if(arguments, [](const std::string& argument) {
    return argument.starts_with("--") && argument.find('.') < argument.find_first_of("= \t\n");
  });
  for (std::string& argument : arguments) {
    if (!argument.starts_with("--")) continue;
    const std::string prefix = argument.substr(2, argument.find('=') - 2);
    const std::vector<const CLI::Option*> matches =
        shell.get_options([&](const CLI::Option* option) {
          return option->get_lnames().front().starts_with(prefix);
        });
    if (matches.size() == 1) argument.replace(2, prefix.size(), matches[0]->get_lnames().front());
  }
}

struct Commands {
  ShellCommand shell;
  ServeCommand serve;
  ConsoleCommand console;
  ImportCommand import;
  ExportCommand exporter;
  WatchCommand watch;
  Location objects_location;
  ObjectsCommand objects;
  CopyCommand copy;
  BackupCommand backup;
  RestoreCommand restore;
  VerifyCommand verify;
};

}  // namespace

std::function<int()> ParseArguments(std::vector<std::string> arguments) {
  CLI::App program("Colonnade, a wide-column database.", "colonnade");
  program.set_version_flag("--version", fmt::format("colonnade {}", Version()));
  program.require_subcommand(1);
  const auto all = std::make_shared<Commands>();
  std::function<int()> chosen;
  const auto add = [&](auto describe, auto& command) -> CLI::App& {
    return *describe(program, command).callback([&chosen, all, &command] {
      chosen = [all, &command] { return command.Run(); };
    });
  };
  const CLI::App& shell = add(AddShell, all->shell);
  add(AddServe, all->serve);
  add(AddConsole, all->console);
  add(AddImport, all->import);
  add(AddExport, all->exporter);
  add(AddWatch, all->watch);
  AddObjects(program, all->objects_location, all->objects).callback([&] {
    chosen = [all] {
      using enum ObjectsCommand::Verb;
      const bool may_create = all->objects.verb == kDefine || all->objects.verb == kImport;
      const Location& location = all->objects_location;
      return all->objects.Run(may_create ? location.Open() : location.OpenExisting());
    };
  });
  add(AddCopy, all->copy);
  add(AddBackup, all->backup);
  add(AddRestore, all->restore);
  add(AddVerify, all->verify);
  if (!arguments.empty() && arguments[0] == "shell") AdaptShellArguments(shell, arguments);
  try {
    std::ranges::reverse(arguments);  // As CLI11 wants them.
    program.parse(arguments);
  } catch (const CLI::ParseError& error) {
    std::ostringstream complaint;  // It may repeat an argument, such as the name of a file.
    if (program.exit(error, std::cout, complaint) == 0) return [] { return 0; };
    PrintMessage(Trimmed(complaint.view()));
    return [] { return kFailureStatus; };
  }
  return chosen;
}

}  // namespace colonnade::cli
