#include "formats/input/decompressing_reader.hpp"

#include <archive.h>
#include <archive_entry.h>

#include <clocale>
#include <exception>
#include <utility>

#include "base/late_library.hpp"

namespace oscar::formats {
namespace {

class Libarchive final : public DecompressingReader {
public:
    Libarchive(Fetch fetch, bool is_zip) : fetch_(std::move(fetch)) {
        if (is_zip) {
            archive_read_support_format_zip_streamable(archive_.get());
        } else {
            for (const auto support : {archive_read_support_filter_gzip, archive_read_support_filter_zstd,
                                       archive_read_support_filter_xz, archive_read_support_filter_bzip2,
                                       archive_read_support_format_raw, archive_read_support_format_empty})
                support(archive_.get());
        }
        check_result(archive_read_open(archive_.get(), this, nullptr, read_callback, nullptr));
    }

    std::optional<std::string> next_member() override {
        if (!failure.empty()) return std::nullopt;
        // libarchive converts names to the current locale, and the default locale has ASCII only.
        static const locale_t unicode = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
        const locale_t previous_locale = uselocale(unicode);
        archive_entry* entry = nullptr;
        const int result = archive_read_next_header(archive_.get(), &entry);
        const char* name = result == ARCHIVE_OK ? archive_entry_pathname(entry) : nullptr;
        uselocale(previous_locale);
        return check_result(result) ? std::optional<std::string>(name != nullptr ? name : "") : std::nullopt;
    }

    std::string_view read() override {
        if (thrown_) std::rethrow_exception(thrown_);
        const void* block = nullptr;
        std::size_t size = 0;
        for (la_int64_t offset = 0; size == 0;) {
            if (!failure.empty() ||
                !check_result(archive_read_data_block(archive_.get(), &block, &size, &offset)))
                return {};
        }
        return {static_cast<const char*>(block), size};
    }

    std::uint64_t bytes_consumed() const override { return archive_filter_bytes(archive_.get(), -1); }

private:
    /// No exception may pass through the library.
    static la_ssize_t read_callback(archive* /*unused*/, void* reader, const void** bytes) {
        auto& self = *static_cast<Libarchive*>(reader);
        try {
            self.input_ = self.fetch_();
        } catch (...) {
            self.thrown_ = std::current_exception();
            return -1;
        }
        self.has_input_ended = self.input_.empty();
        *bytes = self.input_.data();
        return std::ssize(self.input_);
    }

    bool check_result(int result) {
        if (thrown_) std::rethrow_exception(thrown_);
        if (result < ARCHIVE_OK) {
            const char* reason = archive_error_string(archive_.get());
            failure = reason != nullptr ? reason : "it cannot be unpacked";
        }
        return result == ARCHIVE_OK;
    }

    Fetch fetch_;
    std::string input_;
    std::exception_ptr thrown_;
    std::unique_ptr<archive, decltype(&archive_read_free)> archive_{archive_read_new(), archive_read_free};
};

}  // namespace

std::unique_ptr<DecompressingReader> open_packed(DecompressingReader::Fetch fetch, bool is_zip) {
    return std::make_unique<Libarchive>(std::move(fetch), is_zip);
}

OSCAR_LATE_EXPORT(open_packed);

}  // namespace oscar::formats
