#include "formats/input/data_file.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "formats/input/decoding.hpp"
#include "formats/input/unpacking.hpp"

namespace oscar {

DataFile::DataFile(const std::string& file_path, bool may_be_text)
    : DataFile(file_path, bytes_of_file(file_path), may_be_text) {}

DataFile::DataFile(std::string name, BytesPtr bytes, bool may_be_text, bool arrives_slowly)
    : path(std::move(name)), is_stream(arrives_slowly), bytes_(std::move(bytes)) {
    if (may_be_text) bytes_ = decoded_bytes(unpacked(bytes_, path));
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
    return std::filesystem::path(lower_case(without_packing(path))).extension();
}

}  // namespace oscar
