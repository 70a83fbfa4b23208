#include "io/line_reader.h"

#include <fmt/core.h>

#include <vector>

#include "colonnade/batch_source.h"
#include "io/data_file.h"
#include "model/text.h"

namespace colonnade::io {
namespace {

constexpr size_t kBlockBytes = 256 << 10;

// Lines, and the bytes that they view.
struct LineBatch : std::vector<Line> {
  std::vector<char> bytes;
};

class LineProducer final : public Producer<LineBatch> {
 public:
  explicit LineProducer(ByteReader read) : read_(std::move(read)) {}

  bool Produce(LineBatch& batch, std::stop_token stop) override {
    const size_t kept = unfinished_.size();
    unfinished_.resize(kept + kBlockBytes);
    const size_t count = read_(std::span(unfinished_).subspan(kept), stop);
    unfinished_.resize(kept + count);
    const size_t last_end = std::string_view(unfinished_.data() + kept, count).rfind('\n');
    if (count != 0 && last_end == std::string_view::npos) {
      if (unfinished_.size() <= kMaxLineBytes) return true;
      throw Error(Code::kLimitExceeded,
                  fmt::format("line {} has over {} bytes", lines_ + 1, kMaxLineBytes));
    }
    const size_t whole = count == 0 ? kept : kept + last_end + 1;
    batch.bytes.swap(unfinished_);
    unfinished_.assign(batch.bytes.data() + whole, batch.bytes.data() + batch.bytes.size());
    Split({batch.bytes.data(), whole}, batch);
    return count != 0;
  }

 private:
  void Split(std::string_view text, LineBatch& batch) {
    while (!text.empty()) {
      std::string_view line = text.substr(0, text.find('\n'));
      text.remove_prefix(std::min(line.size() + 1, text.size()));
      if (++lines_ == 1) LearnFrom(line);
      if (is_crlf_ && line.ends_with('\r')) line.remove_suffix(1);
      if (!line.empty()) batch.push_back({line, lines_});
    }
  }

  void LearnFrom(std::string_view& first_line) {
    if (first_line.starts_with(kUtf16Marks[0]) || first_line.starts_with(kUtf16Marks[1])) {
      throw Error(Code::kBadLoadFile, "the file is in UTF-16: save it as UTF-8");
    }
    ConsumePrefix(first_line, kByteOrderMark);
    is_crlf_ = first_line.ends_with('\r');
  }

  const ByteReader read_;
  std::vector<char> unfinished_;
  int64_t lines_ = 0;
  bool is_crlf_ = false;
};

}  // namespace

ByteReader BytesOf(InputFile& file) {
  return [&file](std::span<char> buffer, const std::stop_token& /*stop*/) {
    return file.Read(buffer);
  };
}

BatchIteratorPtr<Line> ReadLines(ByteReader read, const std::stop_token& stop) {
  return MakeSource(std::make_unique<LineProducer>(std::move(read)),
                    {.prefetch = true, .stop = stop});
}

}  // namespace colonnade::io
