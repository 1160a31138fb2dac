#pragma once

// RECORDER, an output file as scripts see it. It only says what to write; the writing happens later.

#include "director/convert.hpp"
#include "director/object.hpp"
#include "stage/film_file.hpp"

namespace oscar::classes {

class FilmRecorder final : public Object {
public:
    static constexpr const char* class_name = "RECORDER";

    /// The output files that these recorders ask for. Throws if the settings do not go together.
    static std::vector<FilmFile> files_of(const std::vector<FilmRecorder*>& recorders);

    void on_made() override;
    void on_save(SaveInstructions& instructions) const override;
    void set_file(const FutureFileName& name);

    Slot<FutureFileName> file;
    Slot<std::optional<Codec>> codec;
    Slot<std::optional<double>> quality;
    Slot<std::optional<double>> megabytes;
    Slot<std::optional<int>> width;
    Slot<int> every{1};
    Slot<int> frames;
};

}  // namespace oscar::classes
