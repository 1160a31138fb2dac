#include "formats/input/data_file.hpp"

#include <algorithm>
#include <filesystem>

#include "base/text.hpp"
#include "formats/input/decoding.hpp"
#include "formats/input/decompression.hpp"

namespace oscar::formats {

DataFile::DataFile(const std::string& file_path, bool may_be_text)
    : DataFile(file_path, bytes_of_file(file_path), may_be_text) {}

DataFile::DataFile(std::string name, ByteSourcePtr bytes, bool may_be_text, bool streamed)
    : path(std::move(name)), is_stream(streamed), bytes_(std::move(bytes)) {
    if (may_be_text) bytes_ = decoded_bytes(decompressed_bytes(bytes_, path));
}

std::uint64_t DataFile::available_length(std::uint64_t offset, std::uint64_t length) const {
    const std::uint64_t end = offset + std::min(length, ByteSource::all - offset);
    const std::uint64_t available = std::min(bytes_->await(end), end);
    return available > offset ? available - offset : 0;
}

std::string DataFile::read(std::uint64_t offset, std::uint64_t length) const {
    length = available_length(offset, length);
    return length > 0 ? bytes_->read(offset, length) : "";
}

Bytes DataFile::map(std::uint64_t offset, std::uint64_t length) const {
    length = available_length(offset, length);
    return length > 0 ? bytes_->map(offset, length) : Bytes::of("");
}

std::string DataFile::read_some(std::uint64_t offset, std::uint64_t max_length) const {
    const std::uint64_t available = bytes_->await(offset + 1);
    return available > offset ? bytes_->read(offset, std::min(available - offset, max_length)) : "";
}

std::string DataFile::extension() const {
    return std::filesystem::path(lower_case(without_compression_suffix(path))).extension();
}

}  // namespace oscar::formats
