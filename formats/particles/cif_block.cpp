#include "formats/particles/cif_block.hpp"

#include <charconv>
#include <gemmi/cif.hpp>

namespace oscar::formats {

struct CifBlock::Document : gemmi::cif::Document {};

CifBlock::CifBlock(std::string_view text) {
    try {
        document_ =
            std::make_shared<Document>(Document{gemmi::cif::read_memory(text.data(), text.size(), "text")});
        if (document_->blocks.empty()) failure = "it has no `data_` line";
    } catch (const std::runtime_error& error) {
        // Every version of gemmi says "text:LINE...: cause", but each keeps the parts in another way.
        failure = error.what();
        const std::size_t cause = failure.find(": ", 5);
        if (failure.compare(0, 5, "text:") != 0 || cause == std::string::npos) return;
        std::from_chars(failure.data() + 5, failure.data() + cause, failed_line);
        failure.erase(0, cause + 2);
    }
}

std::vector<std::vector<std::string>> CifBlock::rows(const std::string& prefix,
                                                     const std::vector<std::string>& tags) const {
    std::vector<std::vector<std::string>> found;
    for (const gemmi::cif::Table::Row row : document_->blocks.back().find(prefix, tags)) {
        std::vector<std::string>& values = found.emplace_back(tags.size());
        for (std::size_t i = 0; i < tags.size(); ++i) {
            if (row.has2(i)) values[i] = row.str(static_cast<int>(i));
        }
    }
    return found;
}

}  // namespace oscar::formats
