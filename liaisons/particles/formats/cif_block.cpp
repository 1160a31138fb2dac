#include "liaisons/particles/formats/cif_block.hpp"

#include <gemmi/cif.hpp>

namespace oscar {

struct CifBlock::Document : gemmi::cif::Document {};

CifBlock::CifBlock(const std::string& text) {
    try {
        document_ =
            std::make_shared<Document>(Document{gemmi::cif::read_memory(text.data(), text.size(), "text")});
        if (document_->blocks.empty()) failure = "it has no `data_` line";
    } catch (const tao::pegtl::parse_error& error) {
        failure = error.message();
        failed_line = error.positions().at(0).line;
    } catch (const std::runtime_error& error) {
        failure = error.what();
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

}  // namespace oscar
