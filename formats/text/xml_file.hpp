#pragma once

#include <pugixml.hpp>

#include "base/error.hpp"
#include "formats/input/data_file.hpp"

namespace oscar {

/// A small XML file, whose elements can be named in errors.
class XmlFile {
public:
    /// One that lacks the `closing` tag is kept as far as it goes. Other damage is an error.
    XmlFile(const DataFile& file, std::string_view closing);

    Location locate(const pugi::xml_node& node) const { return locate(node.offset_debug()); }
    /// Unlike finding its line, this costs nothing.
    Place place_of(const pugi::xml_node& node) const { return place_of(node.offset_debug()); }
    Location end() const { return {.file = source_->name, .line = locate(std::ssize(source_->text)).line}; }

    pugi::xml_document document;
    bool is_cut_short = false;

private:
    Place place_of(std::ptrdiff_t offset) const;
    Location locate(std::ptrdiff_t offset) const { return place_of(offset).locate(); }

    std::shared_ptr<const Source> source_;
};

}  // namespace oscar
