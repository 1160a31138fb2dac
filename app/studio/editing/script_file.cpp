#include "app/studio/editing/script_file.hpp"

#include <algorithm>
#include <utility>

#include "app/common/script_files.hpp"
#include "base/encoding.hpp"
#include "base/error.hpp"
#include "base/file.hpp"
#include "base/text.hpp"
#include "parser/parser.hpp"

namespace oscar::app {

namespace {

constexpr std::size_t max_undo_steps = 500;

/// Nothing if the file is missing, as it is for a moment when some editors save.
std::optional<std::string> bytes_of(const std::string& path) {
    try {
        return File::open(path).read(0, std::min<std::uint64_t>(stamp_of(path).value_or(FileStamp()).size,
                                                                parser::max_script_bytes + 1));
    } catch (const Error&) {
        return std::nullopt;
    }
}

}  // namespace

ScriptFile::ScriptFile(std::string path) : path_(std::move(path)) {
    read_script(path_);  // for its errors
    refresh();
}

bool ScriptFile::refresh() {
    std::optional<std::string> bytes = bytes_of(path_);
    if (!bytes || *bytes == bytes_) return false;
    bytes_ = std::move(*bytes);
    text_ = decode_text(bytes_);
    undo_stack_.clear();
    redo_stack_.clear();
    return true;
}

void ScriptFile::replace(const std::string& text) {
    std::string bytes = encoded_like(text, bytes_);
    if (!rewrite_file(path_, bytes, [&] { return bytes_of(path_) == bytes_; }))
        throw Error("the script has been changed elsewhere meanwhile, so this change was not written")
            .in_file(path_);
    bytes_ = std::move(bytes);
    text_ = text;
}

void ScriptFile::write(const std::string& text) {
    std::string before = text_;
    replace(text);
    undo_stack_.push_back(std::move(before));
    if (undo_stack_.size() > max_undo_steps) undo_stack_.erase(undo_stack_.begin());
    redo_stack_.clear();
}

void ScriptFile::step(std::vector<std::string>& from, std::vector<std::string>& to) {
    if (from.empty()) return;
    std::string before = text_;
    replace(from.back());
    from.pop_back();
    to.push_back(std::move(before));
}

void ScriptFile::undo() {
    step(undo_stack_, redo_stack_);
}

void ScriptFile::redo() {
    step(redo_stack_, undo_stack_);
}

}  // namespace oscar::app
