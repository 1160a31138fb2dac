#include "liaisons/tables/zip_archive.hpp"

#include <zip.h>

#include <memory>

#include "base/error.hpp"
#include "base/late_library.hpp"

namespace oscar {

std::vector<ZipMember> unzip(const std::string& bytes, const std::string& path) {
    const auto damage = [&](const std::string& reason) {
        return Error("this archive is damaged or cut short: " + reason).in_file(path);
    };
    zip_error_t failure;
    zip_error_init(&failure);
    zip_source_t* source = zip_source_buffer_create(bytes.data(), bytes.size(), 0, &failure);
    const std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
        zip_open_from_source(source, ZIP_RDONLY, &failure), zip_discard);
    const std::string reason = archive ? "" : zip_error_strerror(&failure);
    zip_error_fini(&failure);
    if (!archive) {
        zip_source_free(source);
        throw damage(reason);
    }
    std::vector<ZipMember> members;
    std::vector<char> buffer(1 << 16);
    for (zip_int64_t index = 0; index < zip_get_num_entries(archive.get(), 0); ++index) {
        const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(
            zip_fopen_index(archive.get(), index, 0), zip_fclose);
        const char* name = zip_get_name(archive.get(), index, 0);
        if (!file || name == nullptr) throw damage(zip_strerror(archive.get()));
        ZipMember& member = members.emplace_back(ZipMember{name});
        // The size that it claims is not trusted.
        while (const zip_int64_t count = zip_fread(file.get(), buffer.data(), buffer.size())) {
            if (count < 0) throw damage(member.name + ": " + zip_file_strerror(file.get()));
            member.bytes.append(buffer.data(), count);
        }
    }
    return members;
}

OSCAR_LATE_EXPORT(unzip);

}  // namespace oscar
