"""The Khronos conformance tests, from a folder in which they are already built."""

import json
from fnmatch import fnmatchcase
from pathlib import Path

from conformance.case import Case, Finished, Status, lines_of

RESULTS = "results.json"
SECONDS = 1800
# All conversions are a single test. Its name, as an argument, would select none of them and still pass.
UNNAMED = {"conversions": 3600}

# Many tests fill a share of the device's memory with random numbers, so a large device takes hours.
MEMORY_MIB = 256
MORE_MEMORY = {
    "allocations/*": 1024,
    # These ask for 138 MiB at once, whatever the device allows.
    "basic/async_copy_*_to_*al": 512,
    "basic/prefetch": 512,
    # It wants 128 MiB in half of the largest buffer.
    "api*/min_max_mem_alloc_size": 1024,
    # With the sizes that it draws for 256 MiB, it expects a copy between overlapping regions to succeed.
    "basic/bufferreadwriterect": 512,
    # It cuts its buffer down to the largest that the device allows, but still writes 452 MiB.
    "non_uniform_work_group/*": 1024,
}

# A suite's executable and arguments. `-w` is the tests' own short mode, `-[N]` has it take one input
# in N, and `{folder}` is where the executable lies.
SUITES = {
    "allocations": "test_allocations single all",
    "api": "test_api",
    "api_invalid_objects": "test_api --invalid-object-scenarios=nullptr,valid_object_wrong_type",
    "atomics": "test_atomics",
    "basic": "test_basic",
    "buffer_device_address": "test_cl_ext_buffer_device_address",
    "buffers": "test_buffers",
    "c11_atomics": "test_c11_atomics",
    "command_buffer": "test_cl_khr_command_buffer",
    "commonfns": "test_commonfns",
    "compiler": "test_compiler --spirv-binaries-path {folder}/spirv_bin",
    "computeinfo": "test_computeinfo",
    "contractions": "test_contractions",
    "conversions": "test_conversions -w -[2048]",
    "cxx_for_opencl": "test_cl_ext_cxx_for_opencl",
    "device_partition": "test_device_partition",
    "device_timer": "test_device_timer",
    "events": "test_events",
    "generic_address_space": "test_generic_address_space",
    "geometrics": "test_geometrics",
    "half": "test_half -w -[2048]",
    "images_copy": "test_cl_copy_images",
    "images_fill": "test_cl_fill_images",
    "images_info": "test_cl_get_info small_images",
    "images_kernel_methods": "test_kernel_image_methods",
    "images_kernel_read_write": "test_image_streams",
    "images_read_write": "test_cl_read_write_images",
    "images_samplerless": "test_samplerless_reads",
    "integer_ops": "test_integer_ops -w",
    "math_brute_force": "test_bruteforce -w -[2048]",
    "mem_host_flags": "test_mem_host_flags",
    "multiple_device_context": "test_multiples",
    "mutable_dispatch": "test_cl_khr_mutable_dispatch",
    # It loses its first argument.
    "non_uniform_work_group": "test_non_uniform_work_group all",
    "printf": "test_printf",
    "profiling": "test_profiling",
    "relationals": "test_relationals",
    "select": "test_select -w",
    "spirv_new": "test_spirv_new --spirv-binaries-path {folder}/spirv_bin",
    "subgroups": "test_subgroups",
    "svm": "test_svm",
    "thread_dimensions": "test_thread_dimensions",
    "vectors": "test_vectors",
    "workgroups": "test_workgroups",
}

# Arguments that a suite reads only after the test's name.
LAST = {"c11_atomics": ["-internalIterations", "200"]}

# Where a suite has a quick and a full form of its tests, the full ones take hours.
LEFT_OUT = {"thread_dimensions": "full_"}


def cases(build: Path, suite: str) -> list[Case]:
    program, *arguments = SUITES[suite].split()
    executable = next((path for path in build.resolve().rglob(program) if path.is_file()), None)
    if executable is None:
        raise FileNotFoundError(f"{build} holds no {program}")
    arguments = [argument.format(folder=executable.parent) for argument in arguments]
    names = [line.strip() for line in lines_of(executable, "--list") if line.startswith("\t")]

    def case(name: str) -> Case:
        words = arguments if suite in UNNAMED else [*arguments, name, *LAST.get(suite, [])]
        return Case(name, [executable, *words], judge, UNNAMED.get(suite, SECONDS), environment(suite, name))

    return [case(name) for name in names if not name.startswith(LEFT_OUT.get(suite, ()))]


def environment(suite: str, test: str) -> dict[str, str]:
    larger = (size for pattern, size in MORE_MEMORY.items() if fnmatchcase(f"{suite}/{test}", pattern))
    return {"CL_CONFORMANCE_RESULTS_FILENAME": RESULTS, "FERROCL_MEMORY_MIB": str(next(larger, MEMORY_MIB))}


def judge(finished: Finished) -> Status:
    report = finished.folder / RESULTS
    if finished.exit_code != 0 or not report.exists():
        return Status.FAIL
    statuses = {Status(word) for word in json.loads(report.read_text())["results"].values()}
    return statuses.pop() if len(statuses) == 1 else Status.FAIL
