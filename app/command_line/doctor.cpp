#include "app/command_line/doctor.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <iostream>

#include "app/command_line/arguments/version.hpp"
#include "base/cache_pruning.hpp"
#include "base/child_process.hpp"
#include "base/file.hpp"
#include "base/late_library.hpp"
#include "base/linux/processes.hpp"
#include "base/numbers.hpp"
#include "base/scratch_folder.hpp"
#include "base/text.hpp"
#include "base/vector_targets.hpp"
#include "stage/pictures/picture_decoder.hpp"

namespace oscar::app {
namespace {

enum class Need : std::uint8_t { optional, essential };

constexpr std::string_view red_ball = "ACTOR new: ball modeler= [SPHERE new!] color= \"red\";\n";

/// A tenth of a second of silence, as a Sun audio file: 16 bits, 8,000 a second, one channel.
std::string silence() {
    return std::string(".snd\0\0\0\30\0\0\6\100\0\0\0\3\0\0\37\100\0\0\0\1", 24) + std::string(1600, '\0');
}

/// The first error or warning in a child process's output, with its hints.
Error first_diagnostic_in(std::string_view output, int status) {
    std::optional<Error> first;
    while (!output.empty()) {
        const std::string_view line = trimmed(take_line(output));
        const std::size_t at = std::min(line.find("error: "), line.find("warning: "));
        if (at != std::string_view::npos && first) break;
        if (at != std::string_view::npos) first.emplace(std::string(line.substr(line.find(' ', at) + 1)));
        if (first && line.starts_with("hint: ")) first->hints.emplace_back(line.substr(6));
    }
    return first.value_or(Error(fmt::format("the trial ended with status {}", status)));
}

/// Each trial runs in a child process, since a broken driver may crash it.
class Doctor {
public:
    bool is_healthy = true;

    void report(std::string_view name, Need need, const std::function<std::string()>& trial) {
        std::string verdict = "works";
        try {
            if (const std::string detail = trial(); !detail.empty()) verdict += ": " + detail;
        } catch (const Error& error) {
            if (error.kind == Error::Kind::interrupted) throw;
            is_healthy = is_healthy && need == Need::optional;
            verdict = (need == Need::essential ? "FAILS: " : "missing: ") + error.message;
            for (const std::string& hint : error.hints) verdict += fmt::format("\n{:28}{}", "", hint);
        }
        std::cout << fmt::format("  {:<24}  {}\n", name, verdict) << std::flush;
    }

    void try_renderer(const std::string& name, Need need) {
        report(name, need, [&] {
            shoot("", {"--renderer", name, "-o", name + "%d.png"});
            const Image image =
                OSCAR_LATE("video", decode_picture)(read_file(folder_.path() + "/" + name + "0.png"));
            const std::uint8_t* middle = image.pixel(image.size.width / 2, image.size.height / 2);
            if (middle[0] < middle[1] + 30) throw Error("it runs, but its picture is wrong");
            return "";
        });
    }

    void try_codec(const std::string& codec, const std::string& extension, Need need) {
        report(fmt::format("{} in .{}", codec, extension), need, [&] {
            const bool is_gif = extension == "gif";
            write("quiet.au", silence());
            shoot(is_gif ? "RECORDER new! file= \"film.gif\";"
                         : fmt::format("RECORDER new! file= \"film.{}\" codec= \"{}\";"
                                       "SOUND new: noise file= \"quiet.au\";",
                                       extension, codec),
                  {}, is_gif ? "" : "cues= noise");
            return is_gif ? "" : "with sound";
        });
    }

    void try_font(const std::string& name, const std::string& slots, Need need) {
        report(name, need, [&] {
            const std::string output = shoot("LABEL new: words " + slots + ";", {"-o", "words%d.png"});
            if (output.find("warning: no installed font") != std::string::npos)
                throw first_diagnostic_in(output, 0);
            return "";
        });
    }

    void try_library(const char* name, const char* library) {
        report(name, Need::optional, [&] {
            load_late_library(library);
            return "it loads";
        });
    }

private:
    void write(const std::string& name, std::string_view bytes) const {
        File::create(folder_.path() + "/" + name).append(bytes);
    }

    /// Shoots a tiny film of a red ball, and returns the child process's output.
    std::string shoot(const std::string& more_script, std::vector<std::string> arguments,
                      const std::string& scene_slots = "") const {
        write("trial.osc", fmt::format("{}{}\nSCENE new: film duration= 1 {} start!;\n", red_ball,
                                       more_script, scene_slots));
        arguments.insert(arguments.begin(), {program_path(), "trial.osc", "--size", "96x64", "--fps", "1",
                                             "--quality", "draft", "--no-cache", "--quiet"});
        const ChildResult run = run_program(std::move(arguments), folder_.path());
        if (run.status != 0) throw first_diagnostic_in(run.output, run.status);
        return run.output;
    }

    ScratchFolder folder_;
};

std::string try_cache(const std::string& folder) {
    if (folder.empty()) throw Error("there is none, so every run draws all of its frames");
    std::error_code failure;
    std::filesystem::create_directories(folder, failure);
    if (failure || access(folder.c_str(), W_OK) != 0)
        throw Error("cannot write to " + folder).hint("name another folder with --cache");
    return fmt::format("{}, up to {}, with {} free", folder, format_bytes(cache_limit(folder)),
                       format_bytes(std::filesystem::space(folder, failure).available));
}

}  // namespace

bool run_doctor(const CommandLine& line) {
    using enum Need;
    Doctor doctor;
    std::cout << fmt::format("oscar {}, with {} and {}\n\nRenderers\n", program_version(),
                             counted(line.threads, "thread"), vector_target());
    doctor.try_renderer("raytracer", essential);
    for (const char* name : {"vtk", "povray", "gltf", "renderman"}) doctor.try_renderer(name, optional);

    std::cout << "\nCodecs\n";
    doctor.try_codec("h264", "mp4", essential);
    for (const auto& [codec, extension] :
         {std::pair("h265", "mp4"), {"vp9", "webm"}, {"prores", "mov"}, {"ffv1", "mkv"}, {"gif", "gif"}})
        doctor.try_codec(codec, extension, optional);

    std::cout << "\nFonts\n";
    doctor.try_font("Latin", R"(text= "Ångström")", essential);
    doctor.try_font("Inter, the usual face", R"(text= "a" font= "Inter")", optional);
    for (const auto& [name, sample] : {std::pair("Greek and maths", "σ ∇ ≈ √"),
                                       {"Cyrillic", "время"},
                                       {"Arabic", "وقت"},
                                       {"Devanagari", "समय"},
                                       {"Chinese and Japanese", "時間"},
                                       {"Korean", "시간"}})
        doctor.try_font(name, fmt::format("text= \"{}\"", sample), optional);

    std::cout << "\nParts\n";
    for (const auto& [name, library] : {std::pair("HDF5 and Exodus", "fields"),
                                        {"higher-order cells", "cells"},
                                        {"glTF and COLLADA", "models"},
                                        {"URDF", "urdf"},
                                        {"compressed files", "archive"},
                                        {"other HDF5", "hdf"},
                                        {"SOLVER", "solver"},
                                        {"MPI", "mpi"},
                                        {"--window", "window"}})
        doctor.try_library(name, library);
    doctor.report("the cache", optional, [&] { return try_cache(line.cache_folder); });

    std::cout << (doctor.is_healthy ? "\nOSCAR can make films here.\n"
                                    : "\nWhat FAILS is needed for an ordinary film.\n");
    return doctor.is_healthy;
}

}  // namespace oscar::app
