#include <unistd.h>

#include <array>
#include <cerrno>
#include <utility>

#include "app/common/line_input.hpp"
#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/interrupt.hpp"
#include "base/text.hpp"
#include "parser/parser.hpp"

namespace oscar::app {
namespace {

class PipedInput final : public LineInput {
    std::optional<std::string> read(const std::string& /*prompt*/) override {
        std::size_t end = buffer_.find('\n', consumed_);
        while (end == std::string::npos && !has_ended_) {
            buffer_.erase(0, std::exchange(consumed_, 0));
            fill();
            end = buffer_.find('\n');
        }
        if (consumed_ >= buffer_.size()) return std::nullopt;
        std::string_view rest = std::string_view(buffer_).substr(consumed_);
        consumed_ = end == std::string::npos ? buffer_.size() : end + 1;
        return std::string(take_line(rest));
    }

    bool has_more_waiting() override { return true; }

    void fill() {
        read_some();
        if (std::exchange(has_started_, true)) return;
        // UTF-16 cannot be cut at its line feeds, so it is read whole.
        while (encoding_of(buffer_).starts_with("UTF-16") && !has_ended_) read_some();
        buffer_ = decode_text(std::move(buffer_));
    }

    void read_some() {
        std::array<char, 1 << 16> bytes{};
        const ssize_t count = ::read(STDIN_FILENO, bytes.data(), bytes.size());
        check_interrupt();
        has_ended_ = count == 0 || (count < 0 && errno != EINTR);
        if (count > 0) buffer_.append(bytes.data(), count);
        if (buffer_.size() > parser::max_script_bytes)
            throw Error("a line may be 64 MB at most").in_file("<stdin>");
    }

    std::string buffer_;
    std::size_t consumed_ = 0;
    bool has_started_ = false;
    bool has_ended_ = false;
};

}  // namespace

std::unique_ptr<LineInput> open_piped_input() {
    return std::make_unique<PipedInput>();
}

}  // namespace oscar::app
