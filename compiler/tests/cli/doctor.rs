use std::fs;

use super::*;

const KERNEL_RAN: &str = "with the right result";

fn doctor(user: &User, vendors_variable: &str) -> Command {
    fs::create_dir_all(user.path("vendors")).unwrap();
    let mut command = user.ferrocl("doctor");
    command.env(vendors_variable, user.path("vendors"));
    command
}

#[test]
fn a_registered_driver_is_found_among_broken_ones() {
    let user = User::new();
    let mut command = doctor(&user, "OPENCL_VENDOR_PATH");
    fs::write(user.path("vendors/ferrocl.icd"), library().to_str().unwrap()).unwrap();
    fs::write(user.path("vendors/other.icd"), "libm.so.6\n").unwrap();
    let other = "undefined symbol: clGetExtensionFunctionAddress";
    assert_says(&mut command, 0, &["libOpenCL.so", other, "ferrocl: OpenCL", KERNEL_RAN]);
}

#[test]
fn each_reason_for_a_missing_driver_is_named() {
    let user = User::new();
    assert_says(&mut doctor(&user, "OCL_ICD_VENDORS"), 1, &["OCL_ICD_VENDORS sends the loader", KERNEL_RAN]);
    assert_says(&mut user.ferrocl("doctor --loader absent.so"), 1, &["ocl-icd-libopencl1", KERNEL_RAN]);
    fs::write(user.path("vendors/ferrocl.icd"), "/gone/libferrocl.so\n").unwrap();
    assert_says(&mut doctor(&user, "OCL_ICD_VENDORS"), 1, &["its library is unusable (/gone/libferrocl.so"]);
}

#[test]
fn a_driver_without_its_compiler_fails_the_kernel() {
    let user = User::new();
    fs::copy(library(), user.path("libferrocl.so")).unwrap();
    let mut command = user.ferrocl("doctor");
    command.env("OCL_ICD_VENDORS", user.path("libferrocl.so"));
    assert_says(&mut command, 1, &["does not build", user.path("ferrocl").to_str().unwrap()]);
}
