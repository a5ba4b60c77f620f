//! Constants and minimax polynomials. `fit.py` writes this file.

// Each constant is the sum of its numbered pieces. A short piece times a count is exact.
#define LN2_0 PICK(0x1.62e4p-1f, 0x1.62e42fefa38p-1)
#define LN2_1 PICK(0x1.7f7d1cp-20f, 0x1.ef35793c7673p-45)
#define LOG10_2_0 PICK(0x1.344p-2f, 0x1.34413509f78p-2)
#define LOG10_2_1 PICK(0x1.3509f8p-18f, 0x1.fef311f12b358p-46)
#define PI_0 PICK(0x1.921fb6p+1f, 0x1.921fb54442d18p+1)
#define PI_1 PICK(-0x1.777a5cp-24f, 0x1.1a62633145c07p-53)
#define PI_2 PICK(-0x1.ee59dap-49f, -0x1.f1976b7ed8fbcp-109)
#define SHORT_PI_0 0x1.921fb544p+1
#define SHORT_PI_1 0x1.0b4611a6p-33
#define SHORT_PI_2 0x1.3198a2ep-68
#define SHORT_PI_3 0x1.b839a252049c1p-103

/// Pieces of 24 bits whose sum is 2^256 times 2 / pi.
static constant double TWO_OVER_PI[] = {
    0x1.45f306p+255, 0x1.b9391p+230, 0x1.529fc2p+204, 0x1.d5f47ep+178, -0x1.65912p+153,
    0x1.b6c52cp+127, -0x1.9b0ef2p+102, 0x1.041fe6p+76, -0x1.d38a84p+51, -0x1.443a9ep+24,
    -0x1.236e48p-2, 0x1.d2126ep-27, 0x1.2e0064p-52, 0x1.25dd42p-77, -0x1.8b9b78p-102,
    -0x1.80f10ap-127, -0x1.c69dacp-153, -0x1.63045ep-178, 0x1.1afa98p-207, -0x1.44bb7cp-232,
    0x1.d338ep-257, 0x1.35a2fcp-283, -0x1.bec66ep-312, -0x1.4e33e6p-339, 0x1.339f4ap-364,
    -0x1.bdd03ap-391, -0x1.081b6p-418, 0x1.d8ffc4p-443, 0x1.7ffdep-468, 0x1.6603fcp-494,
    -0x1.a1dceap-521, 0x1.6829b4p-546, 0x1.f6d368p-572, -0x1.30d834p-600, -0x1.ec9162p-625,
    0x1.18fd9ap-650, 0x1.e5fea2p-676, 0x1.aea4f8p-701, -0x1.4e0506p-726, -0x1.074262p-751,
    0x1.0739f8p-776, -0x1.d6b5b4p-802, -0x1.59404ap-828, -0x1.3b81cap-858, -0x1.17bd5p-883,
    0x1.98237ep-911, 0x1.edaebp-938, -0x1.e6087cp-965,
};

/// e^x = 1 + x P(x), to 9.4e-08.
HELPER float exp_polynomial(float x) {
    float p = 0x1.0fa814p-7f;
    p = mad(p, x, 0x1.573a84p-5f);
    p = mad(p, x, 0x1.555a6cp-3f);
    p = mad(p, x, 0x1.fffdc4p-2f);
    p = mad(p, x, 0x1.fffff6p-1f);
    return p;
}

/// e^x = 1 + x P(x), to 1.2e-17.
HELPER double exp_polynomial(double x) {
    double p = 0x1.ad59780f8714cp-26;
    p = mad(p, x, 0x1.28afaff4a934cp-22);
    p = mad(p, x, 0x1.71df48f11e934p-19);
    p = mad(p, x, 0x1.a019974209f54p-16);
    p = mad(p, x, 0x1.a01a0111a6d7dp-13);
    p = mad(p, x, 0x1.6c16c185642bbp-10);
    p = mad(p, x, 0x1.111111112f8efp-7);
    p = mad(p, x, 0x1.555555555016ap-5);
    p = mad(p, x, 0x1.55555555554b3p-3);
    p = mad(p, x, 0x1.000000000000bp-1);
    p = mad(p, x, 0x1p+0);
    return p;
}

/// 2^x = 1 + x P(x), to 1.1e-07.
HELPER float exp2_polynomial(float x) {
    float p = 0x1.5bb9ecp-10f;
    p = mad(p, x, 0x1.3ceab4p-7f);
    p = mad(p, x, 0x1.c6b754p-5f);
    p = mad(p, x, 0x1.ebf9bcp-3f);
    p = mad(p, x, 0x1.62e42ap-1f);
    return p;
}

/// 2^x = 1 + x P(x), to 2.8e-17.
HELPER double exp2_polynomial(double x) {
    double p = 0x1.e79bb2993798dp-32;
    p = mad(p, x, 0x1.e61b70de0378fp-28);
    p = mad(p, x, 0x1.b5267d0e02e99p-24);
    p = mad(p, x, 0x1.62bfc78b2aeap-20);
    p = mad(p, x, 0x1.ffcbfba955268p-17);
    p = mad(p, x, 0x1.4309130edf83ap-13);
    p = mad(p, x, 0x1.5d87fe78cd7acp-10);
    p = mad(p, x, 0x1.3b2ab6fba00fbp-7);
    p = mad(p, x, 0x1.c6b08d7049fe7p-5);
    p = mad(p, x, 0x1.ebfbdff82c5a4p-3);
    p = mad(p, x, 0x1.62e42fefa39efp-1);
    return p;
}

/// 10^x = 1 + x P(x), to 9.4e-08.
HELPER float exp10_polynomial(float x) {
    float p = 0x1.12bcecp-1f;
    p = mad(p, x, 0x1.2d8194p+0f);
    p = mad(p, x, 0x1.04743ap+1f);
    p = mad(p, x, 0x1.5350d2p+1f);
    p = mad(p, x, 0x1.26bb16p+1f);
    return p;
}

/// 10^x = 1 + x P(x), to 4.6e-17.
HELPER double exp10_polynomial(double x) {
    double p = 0x1.f99594ddad879p-13;
    p = mad(p, x, 0x1.2f747f92e2a21p-10);
    p = mad(p, x, 0x1.4898b4c67cd86p-8);
    p = mad(p, x, 0x1.41165e4b86663p-6);
    p = mad(p, x, 0x1.16e4df63b95eep-4);
    p = mad(p, x, 0x1.a7ed70a1f2889p-3);
    p = mad(p, x, 0x1.1429ffd1f3addp-1);
    p = mad(p, x, 0x1.2bd7609fd4f0dp+0);
    p = mad(p, x, 0x1.0470591de2c29p+1);
    p = mad(p, x, 0x1.53524c73cea77p+1);
    p = mad(p, x, 0x1.26bb1bbb55516p+1);
    return p;
}

/// 2^x = 1 + x P(x), to 1.3e-07.
HELPER float native_exp2_polynomial(float x) {
    float p = 0x1.ee3802p-10f;
    p = mad(p, x, 0x1.260a34p-7f);
    p = mad(p, x, 0x1.c9686ap-5f);
    p = mad(p, x, 0x1.ebd53cp-3f);
    p = mad(p, x, 0x1.62e4e2p-1f);
    return p;
}

/// 2^x = 1 + x P(x), to 8.6e-05.
HELPER float half_exp2_polynomial(float x) {
    float p = 0x1.3baa96p-4f;
    p = mad(p, x, 0x1.d23794p-3f);
    p = mad(p, x, 0x1.63e658p-1f);
    return p;
}

/// e^x - 1 = x + x^2 P(x), to 1.7e-08.
HELPER float expm1_polynomial(float x) {
    float p = 0x1.6bebfep-10f;
    p = mad(p, x, 0x1.122784p-7f);
    p = mad(p, x, 0x1.555674p-5f);
    p = mad(p, x, 0x1.5554bp-3f);
    p = mad(p, x, 0x1.fffffep-2f);
    return p;
}

/// e^x - 1 = x + x^2 P(x), to 9.0e-19.
HELPER double expm1_polynomial(double x) {
    double p = 0x1.1ee88e699ef68p-29;
    p = mad(p, x, 0x1.af5e818b92a55p-26);
    p = mad(p, x, 0x1.27e5362d32eedp-22);
    p = mad(p, x, 0x1.71ddf8782581cp-19);
    p = mad(p, x, 0x1.a01a017bc35c6p-16);
    p = mad(p, x, 0x1.a01a01afd63a9p-13);
    p = mad(p, x, 0x1.6c16c16c1f08cp-10);
    p = mad(p, x, 0x1.111111110f6d5p-7);
    p = mad(p, x, 0x1.555555555553fp-5);
    p = mad(p, x, 0x1.5555555555559p-3);
    p = mad(p, x, 0x1p-1);
    return p;
}

/// sinh(x) = x + x^3 P(x^2), to 1.3e-08.
HELPER float sinh_polynomial(float x) {
    float p = 0x1.1227a4p-7f;
    p = mad(p, x, 0x1.5554bp-3f);
    return p;
}

/// sinh(x) = x + x^3 P(x^2), to 5.9e-19.
HELPER double sinh_polynomial(double x) {
    double p = 0x1.af5e9850b7eb6p-26;
    p = mad(p, x, 0x1.71ddf86b09d9dp-19);
    p = mad(p, x, 0x1.a01a01afdb646p-13);
    p = mad(p, x, 0x1.111111110f6c8p-7);
    p = mad(p, x, 0x1.5555555555559p-3);
    return p;
}

/// cosh(x) = 1 + x^2 P(x^2), to 1.0e-09.
HELPER float cosh_polynomial(float x) {
    float p = 0x1.6d97a4p-10f;
    p = mad(p, x, 0x1.55547ep-5f);
    p = mad(p, x, 0x1p-1f);
    return p;
}

/// cosh(x) = 1 + x^2 P(x^2), to 7.8e-18.
HELPER double cosh_polynomial(double x) {
    double p = 0x1.28b0842f070e2p-22;
    p = mad(p, x, 0x1.a019964b394e6p-16);
    p = mad(p, x, 0x1.6c16c185c6d02p-10);
    p = mad(p, x, 0x1.555555554ff7cp-5);
    p = mad(p, x, 0x1.000000000000cp-1);
    return p;
}

/// log(1 + x) = x + x^2 P(x), to 3.5e-08.
HELPER float log1p_polynomial(float x) {
    float p = 0x1.65c7bep-4f;
    p = mad(p, x, -0x1.25049cp-3f);
    p = mad(p, x, 0x1.318514p-3f);
    p = mad(p, x, -0x1.535d2ep-3f);
    p = mad(p, x, 0x1.98d2c2p-3f);
    p = mad(p, x, -0x1.00049ap-2f);
    p = mad(p, x, 0x1.5556f4p-2f);
    p = mad(p, x, -0x1.fffffap-2f);
    return p;
}

/// atanh(x) = x + x^3 P(x^2), to 8.2e-10.
HELPER float atanh_polynomial(float x) {
    float p = 0x1.31e0dep-3f;
    p = mad(p, x, 0x1.995edp-3f);
    p = mad(p, x, 0x1.55557ap-2f);
    return p;
}

/// atanh(x) = x + x^3 P(x^2), to 1.4e-18.
HELPER double atanh_polynomial(double x) {
    double p = 0x1.2f02e2be0b149p-4;
    p = mad(p, x, 0x1.39a1fbe3db5e3p-4);
    p = mad(p, x, 0x1.74663c50f70c7p-4);
    p = mad(p, x, 0x1.c71c521656dc9p-4);
    p = mad(p, x, 0x1.24924941e0ba5p-3);
    p = mad(p, x, 0x1.999999997fee9p-3);
    p = mad(p, x, 0x1.5555555555592p-2);
    return p;
}

/// atanh(x) = x + x^3 / 3 + x^5 P(x^2), to 1.4e-20.
HELPER double atanh_tail_polynomial(double x) {
    double p = 0x1.0e42294c2d165p-4;
    p = mad(p, x, 0x1.0f7ff75cd1bc3p-4);
    p = mad(p, x, 0x1.3b1eeb7884681p-4);
    p = mad(p, x, 0x1.745ce9e668104p-4);
    p = mad(p, x, 0x1.c71c722d5df64p-4);
    p = mad(p, x, 0x1.2492492457db5p-3);
    p = mad(p, x, 0x1.9999999999b3p-3);
    return p;
}

/// log2(1 + x) = x P(x), to 5.3e-08.
HELPER float native_log2_polynomial(float x) {
    float p = -0x1.2a7c42p-3f;
    p = mad(p, x, 0x1.e526cap-3f);
    p = mad(p, x, -0x1.00121p-2f);
    p = mad(p, x, 0x1.2596a2p-2f);
    p = mad(p, x, -0x1.70bab4p-2f);
    p = mad(p, x, 0x1.ec7b64p-2f);
    p = mad(p, x, -0x1.7155bap-1f);
    p = mad(p, x, 0x1.715472p+0f);
    return p;
}

/// log2(1 + x) = x P(x), to 3.5e-04.
HELPER float half_log2_polynomial(float x) {
    float p = -0x1.4fa306p-2f;
    p = mad(p, x, 0x1.05c58p-1f);
    p = mad(p, x, -0x1.72d70ep-1f);
    p = mad(p, x, 0x1.7138a2p+0f);
    return p;
}

/// sin(x) = x + x^3 P(x^2), to 1.4e-04.
HELPER float half_sin_polynomial(float x) {
    float p = 0x1.f4eeccp-8f;
    p = mad(p, x, -0x1.54306ap-3f);
    return p;
}

/// sin(x) = x + x^3 P(x^2), to 8.8e-09.
HELPER float sin_polynomial(float x) {
    float p = -0x1.99008p-13f;
    p = mad(p, x, 0x1.110674p-7f);
    p = mad(p, x, -0x1.555544p-3f);
    return p;
}

/// sin(x) = x + x^3 P(x^2), to 6.3e-18.
HELPER double sin_polynomial(double x) {
    double p = 0x1.5d6c842112f92p-33;
    p = mad(p, x, -0x1.ae5de2096cbe9p-26);
    p = mad(p, x, 0x1.71de34cfd7318p-19);
    p = mad(p, x, -0x1.a01a019b51726p-13);
    p = mad(p, x, 0x1.111111110f288p-7);
    p = mad(p, x, -0x1.5555555555545p-3);
    return p;
}

/// cos(x) = 1 + x^2 P(x^2), to 4.5e-08.
HELPER float cos_polynomial(float x) {
    float p = -0x1.642aep-10f;
    p = mad(p, x, 0x1.553de2p-5f);
    p = mad(p, x, -0x1.ffffbp-2f);
    return p;
}

/// cos(x) = 1 + x^2 P(x^2), to 3.9e-18.
HELPER double cos_polynomial(double x) {
    double p = -0x1.8f584441e6b24p-37;
    p = mad(p, x, 0x1.1ee933a588715p-29);
    p = mad(p, x, -0x1.27e4f6d4653c4p-22);
    p = mad(p, x, 0x1.a01a019aaccbp-16);
    p = mad(p, x, -0x1.6c16c16c135bep-10);
    p = mad(p, x, 0x1.5555555555535p-5);
    p = mad(p, x, -0x1p-1);
    return p;
}

/// sin(pi x) = x P(x^2), to 9.9e-07.
HELPER float native_sinpi_polynomial(float x) {
    float p = -0x1.1de616p-1f;
    p = mad(p, x, 0x1.4594d8p+1f);
    p = mad(p, x, -0x1.4ab628p+2f);
    p = mad(p, x, 0x1.921f9cp+1f);
    return p;
}

/// cos(pi x) = 1 + x^2 P(x^2), to 7.7e-08.
HELPER float native_cospi_polynomial(float x) {
    float p = 0x1.c2b9a6p-3f;
    p = mad(p, x, -0x1.55041ap+0f);
    p = mad(p, x, 0x1.03bdaap+2f);
    p = mad(p, x, -0x1.3bd3bp+2f);
    return p;
}

/// asin(x) = x + x^3 P(x^2), to 5.8e-09.
HELPER float asin_polynomial(float x) {
    float p = 0x1.596d26p-5f;
    p = mad(p, x, 0x1.8c283ap-6f);
    p = mad(p, x, 0x1.747e4cp-5f);
    p = mad(p, x, 0x1.3301e4p-4f);
    p = mad(p, x, 0x1.5555c8p-3f);
    return p;
}

/// asin(x) = x + x^3 P(x^2), to 1.6e-17.
HELPER double asin_polynomial(double x) {
    double p = 0x1.056c884ec38b7p-5;
    p = mad(p, x, -0x1.09d06c8f57da8p-6);
    p = mad(p, x, 0x1.3ff2d2a3f5854p-6);
    p = mad(p, x, 0x1.abd2381518242p-8);
    p = mad(p, x, 0x1.8ec2a23fa6f3cp-7);
    p = mad(p, x, 0x1.c6fdd08087225p-7);
    p = mad(p, x, 0x1.1c6be0d57497bp-6);
    p = mad(p, x, 0x1.6e89f44f5c11ap-6);
    p = mad(p, x, 0x1.f1c72c3844b63p-6);
    p = mad(p, x, 0x1.6db6db427cdc8p-5);
    p = mad(p, x, 0x1.333333336e7c2p-4);
    p = mad(p, x, 0x1.555555555539p-3);
    return p;
}

/// asin(x) = x + x^3 P(x^2), to 1.7e-06.
HELPER float relaxed_asin_polynomial(float x) {
    float p = 0x1.06955ap-4f;
    p = mad(p, x, 0x1.26806ap-4f);
    p = mad(p, x, 0x1.559be6p-3f);
    return p;
}

/// atan(x) = x + x^3 P(x^2), to 1.9e-08.
HELPER float atan_polynomial(float x) {
    float p = 0x1.7ed35cp-9f;
    p = mad(p, x, -0x1.0c2caap-6f);
    p = mad(p, x, 0x1.61fe52p-5f);
    p = mad(p, x, -0x1.3556eap-4f);
    p = mad(p, x, 0x1.b4e142p-4f);
    p = mad(p, x, -0x1.230adep-3f);
    p = mad(p, x, 0x1.9978f4p-3f);
    p = mad(p, x, -0x1.5554dcp-2f);
    return p;
}

/// atan(x) = x + x^3 P(x^2), to 5.9e-17.
HELPER double atan_polynomial(double x) {
    double p = -0x1.53e490182449ep-16;
    p = mad(p, x, 0x1.d3b981ec78d47p-13);
    p = mad(p, x, -0x1.312953a56eafcp-10);
    p = mad(p, x, 0x1.f96b72d8c676ap-9);
    p = mad(p, x, -0x1.2cf6c34170617p-7);
    p = mad(p, x, 0x1.162bc428560a1p-6);
    p = mad(p, x, -0x1.a72625e7a0ab9p-6);
    p = mad(p, x, 0x1.1715a4cf51cf4p-5);
    p = mad(p, x, -0x1.4f44ff391f449p-5);
    p = mad(p, x, 0x1.7ee3e51c798d1p-5);
    p = mad(p, x, -0x1.ad32b3cdecb48p-5);
    p = mad(p, x, 0x1.e178155136feap-5);
    p = mad(p, x, -0x1.11089ccdcc893p-4);
    p = mad(p, x, 0x1.3b12b2e058687p-4);
    p = mad(p, x, -0x1.745d02300b923p-4);
    p = mad(p, x, 0x1.c71c709e06c2p-4);
    p = mad(p, x, -0x1.2492491fa19dcp-3);
    p = mad(p, x, 0x1.99999999840dfp-3);
    p = mad(p, x, -0x1.555555555544cp-2);
    return p;
}

/// atan(x) = x + x^3 P(x^2), to 5.0e-06.
HELPER float relaxed_atan_polynomial(float x) {
    float p = -0x1.c9474ep-7f;
    p = mad(p, x, 0x1.e171d2p-5f);
    p = mad(p, x, -0x1.f5d22ap-4f);
    p = mad(p, x, 0x1.91c86cp-3f);
    p = mad(p, x, -0x1.551548p-2f);
    return p;
}

/// (1 - x)^(-1/2) = 1 + x P(x), to 1.1e-06.
HELPER float native_rsqrt_polynomial(float x) {
    float p = 0x1.41c13ep-2f;
    p = mad(p, x, 0x1.812404p-2f);
    p = mad(p, x, 0x1.ffff5ap-2f);
    return p;
}

/// erfc(x) = e^(x P(x)), to 5.2e-08.
HELPER float erf_polynomial(float x) {
    float p = -0x1.557a86p-15f;
    p = mad(p, x, 0x1.8f8128p-12f);
    p = mad(p, x, -0x1.4822b2p-10f);
    p = mad(p, x, -0x1.af7104p-13f);
    p = mad(p, x, 0x1.3c912ep-6f);
    p = mad(p, x, -0x1.a520bap-4f);
    p = mad(p, x, -0x1.45f298p-1f);
    p = mad(p, x, -0x1.20dd76p+0f);
    return p;
}

/// erfc(x) = e^(x P(x)), to 3.0e-16.
HELPER double erf_polynomial(double x) {
    double p = 0x1.d5211dd0e4818p-44;
    p = mad(p, x, -0x1.4aef2feb7ac36p-38);
    p = mad(p, x, 0x1.ae9149055458ep-34);
    p = mad(p, x, -0x1.577ac6cdb4cep-30);
    p = mad(p, x, 0x1.78358001a82e4p-27);
    p = mad(p, x, -0x1.2b4167dec0cfcp-24);
    p = mad(p, x, 0x1.62d8906838363p-22);
    p = mad(p, x, -0x1.393b7adad0e8ap-20);
    p = mad(p, x, 0x1.885d9ccdc0138p-19);
    p = mad(p, x, -0x1.183d0c855e122p-18);
    p = mad(p, x, -0x1.27df386a71e1bp-19);
    p = mad(p, x, 0x1.e4892cb715e8bp-16);
    p = mad(p, x, -0x1.0c97235be1a68p-14);
    p = mad(p, x, -0x1.b544f81234e31p-16);
    p = mad(p, x, 0x1.356caa9446a45p-11);
    p = mad(p, x, -0x1.bca73fe98cc6bp-10);
    p = mad(p, x, 0x1.b6b7645ed511cp-13);
    p = mad(p, x, 0x1.3966856f9b6a9p-6);
    p = mad(p, x, -0x1.a4f4e2a14c42bp-4);
    p = mad(p, x, -0x1.45f306dc9cc19p-1);
    p = mad(p, x, -0x1.20dd750429b6cp+0);
    return p;
}

/// erfc(x) = e^(-x^2) P((x - 3) / (x + 3)) / (x + 3), to 1.3e-07.
HELPER float erfc_polynomial(float x) {
    float p = 0x1.4f5d62p-14f;
    p = mad(p, x, 0x1.932b48p-9f);
    p = mad(p, x, -0x1.a58af4p-10f);
    p = mad(p, x, -0x1.b8f35cp-6f);
    p = mad(p, x, 0x1.e9f27ep-4f);
    p = mad(p, x, -0x1.3de6d2p-2f);
    p = mad(p, x, 0x1.2e317ep-1f);
    p = mad(p, x, -0x1.c44c5cp-1f);
    p = mad(p, x, 0x1.12f22p+0f);
    return p;
}

/// erfc(x) = e^(-x^2) P((x - 3) / (x + 3)) / (x + 3), to 2.3e-16.
HELPER double erfc_polynomial(double x) {
    double p = -0x1.d09d7f19d9e7fp-29;
    p = mad(p, x, -0x1.15736c3c1e382p-29);
    p = mad(p, x, 0x1.48c956bf73b72p-25);
    p = mad(p, x, 0x1.813896ac5ef22p-25);
    p = mad(p, x, -0x1.d281e93b10341p-23);
    p = mad(p, x, -0x1.b24de822a7c9bp-22);
    p = mad(p, x, 0x1.08a4c65fafeefp-20);
    p = mad(p, x, 0x1.72b9cab41ddb5p-19);
    p = mad(p, x, -0x1.3e44ec528ba2cp-18);
    p = mad(p, x, -0x1.251474a22d374p-16);
    p = mad(p, x, 0x1.fdf5ab27d23bp-16);
    p = mad(p, x, 0x1.c324bf4aa6a5ep-14);
    p = mad(p, x, -0x1.2238dcbbea3fcp-12);
    p = mad(p, x, -0x1.1f78dead9662bp-11);
    p = mad(p, x, 0x1.8dae399e9ab0fp-9);
    p = mad(p, x, -0x1.3dd3e730a519ap-10);
    p = mad(p, x, -0x1.b78993d5797c9p-6);
    p = mad(p, x, 0x1.e995f11b1d2f4p-4);
    p = mad(p, x, -0x1.3deb21415e713p-2);
    p = mad(p, x, 0x1.2e326945de28p-1);
    p = mad(p, x, -0x1.c44c471baa369p-1);
    p = mad(p, x, 0x1.12f21ddd9f5e2p+0);
    return p;
}

/// log(gamma(x)) = (x - 1/2) log(x) - x + log(2 pi) / 2 + P(1 / x^2) / x, to 3.1e-17.
HELPER double stirling_polynomial(double x) {
    double p = -0x1.1f79c4a3197eep-7;
    p = mad(p, x, 0x1.39466e7bd18edp-8);
    p = mad(p, x, -0x1.e1b148f6b23a5p-10);
    p = mad(p, x, 0x1.b810a5d1793cdp-11);
    p = mad(p, x, -0x1.380de0234cfc9p-11);
    p = mad(p, x, 0x1.a019f401e1aeep-11);
    p = mad(p, x, -0x1.6c16c1685bbcap-9);
    p = mad(p, x, 0x1.55555555554bcp-4);
    return p;
}
