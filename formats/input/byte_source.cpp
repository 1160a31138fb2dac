#include "formats/input/byte_source.hpp"

#include "base/file.hpp"

namespace oscar::formats {
namespace {

class FileBytes final : public ByteSource {
public:
    explicit FileBytes(const std::string& path) : file_(File::open(path)), size_(file_.size()) {}

    std::uint64_t await(std::uint64_t /*wanted*/) override { return size_; }
    std::string read(std::uint64_t offset, std::uint64_t length) override {
        return file_.read(offset, length);
    }
    Bytes map(std::uint64_t offset, std::uint64_t length) override { return file_.map(offset, length); }

private:
    File file_;
    std::uint64_t size_;
};

class MemoryBytes final : public ByteSource {
public:
    explicit MemoryBytes(std::string content) : content_(std::move(content)) {}

    std::uint64_t await(std::uint64_t /*wanted*/) override { return content_.size(); }
    std::string read(std::uint64_t offset, std::uint64_t length) override {
        return content_.substr(offset, length);
    }

private:
    std::string content_;
};

}  // namespace

ByteSourcePtr bytes_of_file(const std::string& path) {
    return std::make_shared<FileBytes>(path);
}

ByteSourcePtr bytes_in_memory(std::string content) {
    return std::make_shared<MemoryBytes>(std::move(content));
}

}  // namespace oscar::formats
