#include "stage/data/data_file.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "stage/data/unpacking.hpp"

namespace oscar {

DataFile::DataFile(const std::string& file_path, bool may_be_text)
    : DataFile(file_path, bytes_of_file(file_path), may_be_text) {}

DataFile::DataFile(std::string name, BytesPtr bytes, bool may_be_text, bool arrives_slowly)
    : path(std::move(name)), is_stream(arrives_slowly), bytes_(std::move(bytes)) {
    if (!may_be_text) return;
    bytes_ = unpacked(bytes_, path);
    const std::string start = read_some(0, 4096);
    const bool has_lone_returns = start.find('\n') == std::string::npos &&
                                  start.find('\0') == std::string::npos &&
                                  start.find('\r') < start.size() - 1;
    if (is_utf16(start) || has_lone_returns) bytes_ = bytes_in_memory(decode_text(read_all()));
}

std::string DataFile::read(std::uint64_t offset, std::uint64_t length) const {
    const std::uint64_t end = offset + std::min(length, Bytes::all - offset);
    const std::uint64_t there = std::min(bytes_->await(end), end);
    return there > offset ? bytes_->read(offset, there - offset) : "";
}

std::string DataFile::read_some(std::uint64_t offset, std::uint64_t most) const {
    const std::uint64_t there = bytes_->await(offset + 1);
    return there > offset ? bytes_->read(offset, std::min(there - offset, most)) : "";
}

std::string DataFile::extension() const {
    const std::filesystem::path name = lower_case(path);
    const bool is_packed = name.extension() == ".gz" || name.extension() == ".zst";
    return (is_packed ? name.stem() : name).extension();
}

}  // namespace oscar
