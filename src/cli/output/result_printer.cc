#include "cli/output/result_printer.h"

namespace colonnade::cli {
namespace {

class OutputSink final : public io::Sink {
 public:
  explicit OutputSink(const Output& output) : output_(output) {}

  void Write(std::string_view bytes) override { output_.Print(bytes); }

 private:
  const Output& output_;
};

}  // namespace

Printed PrintRows(hql::Result& result, Format format, const Output& output,
                  const std::function<void()>& on_first) {
  OutputSink sink(output);
  return formats::WriteResult(result, sink,
                              {.format = format,
                               .guards_formulas = !output.is_raw(),
                               .ascii_only = output.is_terminal(),
                               .width = output.width(),
                               .on_start = on_first});
}

}  // namespace colonnade::cli
