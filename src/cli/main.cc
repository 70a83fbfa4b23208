#include <fmt/core.h>
#include <sys/resource.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "cli/commands.h"
#include "cli/objects/objects_command.h"

namespace colonnade::cli {
namespace {

CLI::Option* AddData(CLI::App& command, Location& location) {
  return command
      .add_option("--data", location.data,
                  "A directory, made if need be, or mongodb://HOST:PORT/DB")
      ->type_name("DIR");
}

void AddMemory(CLI::App& command, size_t& bytes) {
  command
      .add_option("--memory", bytes,
                  "Bounds caches and buffers, such as 256M [a quarter of the machine's]")
      ->transform(CLI::AsSizeValue(/*kb_is_1000=*/false).description(""))
      ->type_name("SIZE");
}

void AddLocation(CLI::App& command, Location& location) {
  CLI::App& where = *command.add_option_group("Location")->require_option(1);
  AddData(where, location);
  where.add_option("--connect", location.connect, "A server")->type_name("HOST:PORT");
  AddMemory(command, location.memory_bytes);
}

CLI::App& AddShell(CLI::App& program, ShellCommand& shell) {
  CLI::App& command = *program.add_subcommand("shell", "Run HQL, by hand or from a script");
  AddLocation(command, shell.location);
  ShellOptions& options = shell.options;
  command.add_option("-e,--execute", options.execute, "Run this text, as a batch")
      ->type_name("HQL");
  command.add_option("--command-file", options.command_file, "Run this file, as a batch")
      ->type_name("FILE");
  static const std::map<std::string, Format> formats = {{"table", Format::kTable},
                                                        {"csv", Format::kCsv},
                                                        {"jsonl", Format::kJsonl},
                                                        {"tsv", Format::kTsv}};
  command
      .add_option_function<std::string>(
          "--format", [&options](const std::string& name) { options.format = formats.at(name); },
          "table, csv, jsonl, or Hypertable's tsv [table when typing, else tsv]")
      ->check(CLI::IsMember(formats).description(""))
      ->type_name("FORMAT");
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

void AddServe(CLI::App& program, ServeCommand& serve) {
  CLI::App& command = *program.add_subcommand("serve", "Serve Thrift clients until SIGTERM");
  AddData(command, serve.location)->required();
  AddMemory(command, serve.location.memory_bytes);
  command.add_option("--listen", serve.listen, "Where to listen")
      ->type_name("HOST:PORT")
      ->capture_default_str();
  command.add_option("--file-root", serve.options.file_root, "Let HQL use the files beneath this")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
      ->type_name("DIR");
  command.add_flag("--allow-shutdown", serve.allow_shutdown, "Let a client stop the server");
  command.add_option("--max-connections", serve.options.max_connections, "Refuse any more")
      ->check(CLI::Range(1, 1'000'000).description(""))
      ->type_name("N")
      ->capture_default_str();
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
  AddMemory(command, copy.memory_bytes);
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
  save.add_option("--codec", objects.codec, "null, deflate, snappy or zstandard")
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
  for (CLI::App* verb : {&get, &query})
    verb->add_flag("--with-keys", objects.with_keys, "Print each key beside its object");
  for (CLI::App* verb : {&save, &get, &query})
    verb->add_flag("--avro-json", objects.avro_json, "Name the branch of every union");
  return command;
}

// Hypertable's shell takes any unique prefix of a long option, and settings such as
// --Hypertable.X.Y=value, which are dropped here.
void AdaptShellArguments(const CLI::App& shell, std::vector<std::string>& arguments) {
  std::erase_if(arguments, [](const std::string& argument) {
    return argument.starts_with("--") && argument.find('.') < argument.find('=');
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

// RocksDB keeps its files open, and each connection takes a descriptor.
void RaiseDescriptorLimit() {
  rlimit limit = {};
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
  limit.rlim_cur = limit.rlim_max;
  setrlimit(RLIMIT_NOFILE, &limit);
}

int Main(std::vector<std::string> arguments) {
  CLI::App program("Colonnade, a wide-column database.", "colonnade");
  program.set_version_flag("--version", fmt::format("colonnade {}", Version()));
  program.require_subcommand(1);
  ShellCommand shell;
  ServeCommand serve;
  const CLI::App& shell_options = AddShell(program, shell);
  AddServe(program, serve);
  CopyCommand copy;
  const CLI::App& copy_options = AddCopy(program, copy);
  Location location;
  ObjectsCommand objects;
  const CLI::App& objects_options = AddObjects(program, location, objects);
  if (!arguments.empty() && arguments[0] == "shell") AdaptShellArguments(shell_options, arguments);
  try {
    std::ranges::reverse(arguments);  // As CLI11 wants them.
    program.parse(arguments);
  } catch (const CLI::ParseError& error) {
    return program.exit(error) == 0 ? 0 : kFailureStatus;
  }
  RaiseDescriptorLimit();
  if (copy_options.parsed()) return copy.Run();
  if (objects_options.parsed()) return objects.Run(location.Open());
  return shell_options.parsed() ? shell.Run() : serve.Run();
}

}  // namespace
}  // namespace colonnade::cli

int main(int argc, char** argv) {
  try {
    return colonnade::cli::Main({argv + 1, argv + argc});
  } catch (const std::exception& error) {
    fmt::print(stderr, "colonnade: {}\n", error.what());
    return colonnade::cli::kFailureStatus;
  }
}
