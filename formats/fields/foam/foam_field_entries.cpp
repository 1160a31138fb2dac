#include "formats/fields/foam/foam_field_entries.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"

namespace oscar::formats {
namespace {

/// One field in one region.
class FoamFieldOpener {
public:
    FoamFieldOpener(const FoamStepFiles& files, const std::string& name, std::size_t region,
                    const FoamTopology& topology, const ShownPatches& shown)
        : files_(files),
          field_(files.fields.at(name)),
          name_(files.qualified_name(region, name)),
          region_(region),
          topology_(topology),
          pieces_(std::ranges::equal_range(topology.pieces, region, {}, &FoamPiece::region)),
          shown_(shown) {}

    void add_to(FoamFieldEntries& all, bool is_only_listed) {
        if (std::ranges::none_of(pieces_,
                                 [&](const FoamPiece& piece) { return field_.paths.contains(piece.folder); }))
            return;
        std::vector<FoamTokenizer> texts = open_files();
        kind_ = foam_class_named(texts[0].class_name());
        if (kind_.width == 0) throw Error("this file is cut short").in_file(texts[0].path());
        std::vector<Outcome> outcomes(texts.size());
        for_each_index(texts.size(), [&](std::size_t i) {
            if (is_only_listed) texts[i].start_skimming();
            outcomes[i] = try_to_read(texts[i], pieces_[i]);
        });
        if (!report(outcomes, all)) return;
        all.kind = kind_;
        for (std::size_t i = 0; i < outcomes.size(); ++i)
            all.pieces[&pieces_[i] - topology_.pieces.data()] = std::move(outcomes[i].entries);
    }

private:
    struct Outcome {
        FoamFieldEntries::Piece entries;
        std::vector<std::string> omissions;
    };

    /// One for each piece.
    std::vector<FoamTokenizer> open_files() const {
        const std::size_t first = pieces_.front().folder;
        std::vector<std::vector<FoamTokenizer>> by_folder(pieces_.back().folder + 1 - first);
        for_each_index(by_folder.size(), [&](std::size_t i) {
            const auto path = field_.paths.find(first + i);
            if (path == field_.paths.end())
                throw Error(fmt::format("`{}` lacks the `{}` that other processors have",
                                        files_.folders[first + i].name, name_));
            by_folder[i] = FoamTokenizer::pieces_in(path->second);
            if (by_folder[i].size() !=
                std::ranges::equal_range(pieces_, first + i, {}, &FoamPiece::folder).size())
                throw Error("this file is cut short, or is for another number of processors")
                    .in_file(path->second);
        });
        std::vector<FoamTokenizer> texts;
        for (std::vector<FoamTokenizer>& own : by_folder) std::ranges::move(own, std::back_inserter(texts));
        return texts;
    }

    Outcome try_to_read(FoamTokenizer& text, const FoamPiece& piece) const {
        try {
            return read(text, piece);
        } catch (const FoamUnevaluable& unevaluable) {
            return {
                .omissions = {fmt::format("`{}` is left out, since only OpenFOAM can work out its `{:.40}`",
                                          name_, as_utf8(unevaluable.word))}};
        } catch (const FoamSizeMismatch& mismatch) {
            if (!files_.is_initial) throw Error(mismatch.error).in_file(text.path());
            return {.omissions = {fmt::format("`{}` is left out: {}", name_, mismatch.error.message)}};
        } catch (Error& error) {
            error.locate_if_unknown({.file = text.path()});
            throw;
        }
    }

    Outcome read(FoamTokenizer& text, const FoamPiece& piece) const {
        const std::size_t count = kind_.on_cells ? piece.cell_count : piece.point_count;
        const std::size_t faces =
            piece.patches.empty() ? 0 : piece.patches.back().start + piece.patches.back().size;
        const FoamDictionary file =
            read_foam_dictionary(text, "", files_.includes_of(field_), std::max(count, faces));
        // Such a field has no values on patches.
        const bool is_internal = text.class_name().ends_with("::Internal");
        const FoamEntry* inside = file.find(is_internal ? "value" : "internalField");
        const FoamEntry* patches = file.find("boundaryField");
        if (inside == nullptr || (!is_internal && (patches == nullptr || !patches->dictionary)))
            throw Error("this file is cut short");
        Outcome outcome{{FoamValues(*inside, kind_.width, count)}};
        if (!kind_.on_cells) return outcome;
        if (const FoamEntry* level = file.find("referenceLevel"))
            FoamValues(*level, kind_.width, 1).copy_to(outcome.entries.level.data());
        if (!is_internal) read_conditions(*patches->dictionary, piece, outcome);
        return outcome;
    }

    void read_conditions(const FoamDictionary& boundary, const FoamPiece& piece, Outcome& outcome) const {
        for (const FoamPatch& patch : piece.patches) {
            FoamCondition& condition = outcome.entries.conditions.emplace_back();
            if (!FoamFieldEntries::is_read(patch, topology_.boundary, shown_)) continue;
            condition = FoamCondition::of(patch, piece, boundary, kind_.width);
            if (condition.rule == FoamCondition::Rule::unknown)
                outcome.omissions.push_back(
                    fmt::format("`{}` states no value on the patch `{}`, so it is NaN there", name_,
                                as_utf8(patch.name)));
        }
    }

    /// Returns false if the field is left out.
    bool report(const std::vector<Outcome>& outcomes, FoamFieldEntries& all) const {
        std::set<std::string> said;
        for (const Outcome& outcome : outcomes) {
            for (const std::string& omission : outcome.omissions) {
                if (said.insert(omission).second) all.omissions.emplace_back(region_, omission);
            }
            if (!outcome.entries.inside) return false;
        }
        if (all.kind.width == 0 || all.kind == kind_) return true;
        all.omissions.emplace_back(
            region_,
            fmt::format("`{}` is left out, since it is of another class in an earlier region", name_));
        return false;
    }

    const FoamStepFiles& files_;
    const FoamFieldFiles& field_;
    std::string name_;
    std::size_t region_;
    const FoamTopology& topology_;
    std::span<const FoamPiece> pieces_;
    const ShownPatches& shown_;
    FoamClass kind_;
};

}  // namespace

FoamFieldEntries open_foam_field(const FoamStepFiles& files, const std::string& name,
                                 const FoamTopology& topology, const ShownPatches& shown,
                                 bool is_only_listed) {
    FoamFieldEntries entries{.pieces = std::vector<FoamFieldEntries::Piece>(topology.pieces.size())};
    for (std::size_t region = 0; region < files.regions.size(); ++region)
        FoamFieldOpener(files, name, region, topology, shown).add_to(entries, is_only_listed);
    return entries;
}

}  // namespace oscar::formats
