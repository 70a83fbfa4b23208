#include "io/text_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "colonnade/error.h"
#include "io/failure.h"
#include "model/text.h"
#include "model/utf8.h"

namespace colonnade::io {
namespace {

// Returns the place of the first LF or CR from `start` on, or the size of the text. The search for
// either goes only a short way at a time, since a file may have none of it.
size_t FindLineEnd(std::string_view text, size_t start) {
  constexpr size_t kStep = 256;
  for (; start < text.size(); start += kStep) {
    const std::string_view piece = text.substr(start, kStep);
    const size_t feed = piece.find('\n');
    const size_t end = std::min(feed, piece.substr(0, feed).find('\r'));
    if (end != std::string_view::npos) return start + end;
  }
  return text.size();
}

}  // namespace

TextReader::TextReader(const std::string& path, const std::string& encoding)
    : file_(path),
      encoding_(encoding),
      is_binary_(EqualsIgnoringCase(encoding, "binary")),
      converter_(is_binary_ || EqualsIgnoringCase(encoding, "UTF-8")
                     ? nullptr
                     : iconv_open("UTF-8", encoding.c_str())) {
  if (reinterpret_cast<intptr_t>(converter_) == -1) {
    throw Error(Code::kInvalidArgument,
                fmt::format("--encoding {} is none of those of `iconv -l`", Quoted(encoding)));
  }
}

std::string_view TextReader::NextLine() {
  size_t size = 0;
  for (bool has_more = true;; has_more = Fill()) {
    const std::string_view rest = std::string_view(text_).substr(taken_);
    size = FindLineEnd(rest, size);
    if (size > kMaxLineBytes) {
      throw Error(Code::kLimitExceeded,
                  fmt::format("line {} has over {} MiB", line_ + 1, kMaxLineBytes >> 20));
    }
    // What follows a CR decides where the line ends.
    if (has_more && size + 1 >= rest.size()) continue;
    // iconv lets through numbers that are too large to be characters.
    if ((is_stuck_ && size == rest.size()) || (!is_binary_ && !IsUtf8(rest.substr(0, size)))) {
      FailAtLine(line_ + 1,
                 fmt::format("this is not {} text: save the file as UTF-8, or give its "
                             "--encoding, such as windows-1252 or utf-16, or binary to keep "
                             "the bytes as they are",
                             encoding_));
    }
    std::string_view line = rest.substr(0, size + (rest.substr(size, 2) == "\r\n" ? 2 : 1));
    taken_ += line.size();
    if (!line.empty() && ++line_ == 1) ConsumePrefix(line, kByteOrderMark);
    return line;
  }
}

void TextReader::SkipTo(int64_t line) {
  while (line_ + 1 < line && !NextLine().empty()) continue;
}

bool TextReader::Fill() {
  constexpr size_t kBlockBytes = 64 << 10;
  constexpr size_t kMostGrowth = 4;
  if (is_stuck_) return false;
  text_.erase(0, std::exchange(taken_, 0));
  const size_t kept = raw_.size();
  raw_.resize(kept + kBlockBytes);
  const size_t count = file_.Read(std::span(raw_).subspan(kept));
  raw_.resize(kept + count);
  if (converter_ == nullptr) {
    text_ += raw_;
    raw_.clear();
    return count != 0;
  }

  char* in = raw_.data();
  size_t in_left = raw_.size();
  size_t out_left = kMostGrowth * raw_.size();
  text_.resize(text_.size() + out_left);
  char* out = text_.data() + text_.size() - out_left;
  const bool has_failed = iconv(converter_, &in, &in_left, &out, &out_left) == SIZE_MAX;
  is_stuck_ = has_failed && (errno == EILSEQ || count == 0);
  text_.resize(text_.size() - out_left);
  raw_.erase(0, raw_.size() - in_left);
  return count != 0;
}

}  // namespace colonnade::io
