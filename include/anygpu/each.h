/* AG_EACH_(F, c, a, b) gives F(c, a) F(c, b), for up to 64 items. Not part of the API. */
#ifndef ANYGPU_EACH_H
#define ANYGPU_EACH_H

#define AG_JOIN_(a, b) AG_JOIN_EXPANDED_(a, b)
#define AG_JOIN_EXPANDED_(a, b) a##b
#define AG_EACH_(F, c, ...) AG_JOIN_(AG_EACH_, AG_COUNT_(__VA_ARGS__))(F, c, __VA_ARGS__)
#define AG_COUNT_(...)                                                                            \
    AG_65TH_(__VA_ARGS__, 64, 63, 62, 61, 60, 59, 58, 57, 56, 55, 54, 53, 52, 51, 50, 49, 48, 47, \
             46, 45, 44, 43, 42, 41, 40, 39, 38, 37, 36, 35, 34, 33, 32, 31, 30, 29, 28, 27, 26,  \
             25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, \
             2, 1, 0)
#define AG_65TH_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, \
                 a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, a33, a34,  \
                 a35, a36, a37, a38, a39, a40, a41, a42, a43, a44, a45, a46, a47, a48, a49, a50,  \
                 a51, a52, a53, a54, a55, a56, a57, a58, a59, a60, a61, a62, a63, a64, n, ...)    \
    n

#define AG_EACH_1(F, c, x) F(c, x)
#define AG_EACH_2(F, c, x, ...) F(c, x) AG_EACH_1(F, c, __VA_ARGS__)
#define AG_EACH_3(F, c, x, ...) F(c, x) AG_EACH_2(F, c, __VA_ARGS__)
#define AG_EACH_4(F, c, x, ...) F(c, x) AG_EACH_3(F, c, __VA_ARGS__)
#define AG_EACH_5(F, c, x, ...) F(c, x) AG_EACH_4(F, c, __VA_ARGS__)
#define AG_EACH_6(F, c, x, ...) F(c, x) AG_EACH_5(F, c, __VA_ARGS__)
#define AG_EACH_7(F, c, x, ...) F(c, x) AG_EACH_6(F, c, __VA_ARGS__)
#define AG_EACH_8(F, c, x, ...) F(c, x) AG_EACH_7(F, c, __VA_ARGS__)
#define AG_EACH_9(F, c, x, ...) F(c, x) AG_EACH_8(F, c, __VA_ARGS__)
#define AG_EACH_10(F, c, x, ...) F(c, x) AG_EACH_9(F, c, __VA_ARGS__)
#define AG_EACH_11(F, c, x, ...) F(c, x) AG_EACH_10(F, c, __VA_ARGS__)
#define AG_EACH_12(F, c, x, ...) F(c, x) AG_EACH_11(F, c, __VA_ARGS__)
#define AG_EACH_13(F, c, x, ...) F(c, x) AG_EACH_12(F, c, __VA_ARGS__)
#define AG_EACH_14(F, c, x, ...) F(c, x) AG_EACH_13(F, c, __VA_ARGS__)
#define AG_EACH_15(F, c, x, ...) F(c, x) AG_EACH_14(F, c, __VA_ARGS__)
#define AG_EACH_16(F, c, x, ...) F(c, x) AG_EACH_15(F, c, __VA_ARGS__)
#define AG_EACH_17(F, c, x, ...) F(c, x) AG_EACH_16(F, c, __VA_ARGS__)
#define AG_EACH_18(F, c, x, ...) F(c, x) AG_EACH_17(F, c, __VA_ARGS__)
#define AG_EACH_19(F, c, x, ...) F(c, x) AG_EACH_18(F, c, __VA_ARGS__)
#define AG_EACH_20(F, c, x, ...) F(c, x) AG_EACH_19(F, c, __VA_ARGS__)
#define AG_EACH_21(F, c, x, ...) F(c, x) AG_EACH_20(F, c, __VA_ARGS__)
#define AG_EACH_22(F, c, x, ...) F(c, x) AG_EACH_21(F, c, __VA_ARGS__)
#define AG_EACH_23(F, c, x, ...) F(c, x) AG_EACH_22(F, c, __VA_ARGS__)
#define AG_EACH_24(F, c, x, ...) F(c, x) AG_EACH_23(F, c, __VA_ARGS__)
#define AG_EACH_25(F, c, x, ...) F(c, x) AG_EACH_24(F, c, __VA_ARGS__)
#define AG_EACH_26(F, c, x, ...) F(c, x) AG_EACH_25(F, c, __VA_ARGS__)
#define AG_EACH_27(F, c, x, ...) F(c, x) AG_EACH_26(F, c, __VA_ARGS__)
#define AG_EACH_28(F, c, x, ...) F(c, x) AG_EACH_27(F, c, __VA_ARGS__)
#define AG_EACH_29(F, c, x, ...) F(c, x) AG_EACH_28(F, c, __VA_ARGS__)
#define AG_EACH_30(F, c, x, ...) F(c, x) AG_EACH_29(F, c, __VA_ARGS__)
#define AG_EACH_31(F, c, x, ...) F(c, x) AG_EACH_30(F, c, __VA_ARGS__)
#define AG_EACH_32(F, c, x, ...) F(c, x) AG_EACH_31(F, c, __VA_ARGS__)
#define AG_EACH_33(F, c, x, ...) F(c, x) AG_EACH_32(F, c, __VA_ARGS__)
#define AG_EACH_34(F, c, x, ...) F(c, x) AG_EACH_33(F, c, __VA_ARGS__)
#define AG_EACH_35(F, c, x, ...) F(c, x) AG_EACH_34(F, c, __VA_ARGS__)
#define AG_EACH_36(F, c, x, ...) F(c, x) AG_EACH_35(F, c, __VA_ARGS__)
#define AG_EACH_37(F, c, x, ...) F(c, x) AG_EACH_36(F, c, __VA_ARGS__)
#define AG_EACH_38(F, c, x, ...) F(c, x) AG_EACH_37(F, c, __VA_ARGS__)
#define AG_EACH_39(F, c, x, ...) F(c, x) AG_EACH_38(F, c, __VA_ARGS__)
#define AG_EACH_40(F, c, x, ...) F(c, x) AG_EACH_39(F, c, __VA_ARGS__)
#define AG_EACH_41(F, c, x, ...) F(c, x) AG_EACH_40(F, c, __VA_ARGS__)
#define AG_EACH_42(F, c, x, ...) F(c, x) AG_EACH_41(F, c, __VA_ARGS__)
#define AG_EACH_43(F, c, x, ...) F(c, x) AG_EACH_42(F, c, __VA_ARGS__)
#define AG_EACH_44(F, c, x, ...) F(c, x) AG_EACH_43(F, c, __VA_ARGS__)
#define AG_EACH_45(F, c, x, ...) F(c, x) AG_EACH_44(F, c, __VA_ARGS__)
#define AG_EACH_46(F, c, x, ...) F(c, x) AG_EACH_45(F, c, __VA_ARGS__)
#define AG_EACH_47(F, c, x, ...) F(c, x) AG_EACH_46(F, c, __VA_ARGS__)
#define AG_EACH_48(F, c, x, ...) F(c, x) AG_EACH_47(F, c, __VA_ARGS__)
#define AG_EACH_49(F, c, x, ...) F(c, x) AG_EACH_48(F, c, __VA_ARGS__)
#define AG_EACH_50(F, c, x, ...) F(c, x) AG_EACH_49(F, c, __VA_ARGS__)
#define AG_EACH_51(F, c, x, ...) F(c, x) AG_EACH_50(F, c, __VA_ARGS__)
#define AG_EACH_52(F, c, x, ...) F(c, x) AG_EACH_51(F, c, __VA_ARGS__)
#define AG_EACH_53(F, c, x, ...) F(c, x) AG_EACH_52(F, c, __VA_ARGS__)
#define AG_EACH_54(F, c, x, ...) F(c, x) AG_EACH_53(F, c, __VA_ARGS__)
#define AG_EACH_55(F, c, x, ...) F(c, x) AG_EACH_54(F, c, __VA_ARGS__)
#define AG_EACH_56(F, c, x, ...) F(c, x) AG_EACH_55(F, c, __VA_ARGS__)
#define AG_EACH_57(F, c, x, ...) F(c, x) AG_EACH_56(F, c, __VA_ARGS__)
#define AG_EACH_58(F, c, x, ...) F(c, x) AG_EACH_57(F, c, __VA_ARGS__)
#define AG_EACH_59(F, c, x, ...) F(c, x) AG_EACH_58(F, c, __VA_ARGS__)
#define AG_EACH_60(F, c, x, ...) F(c, x) AG_EACH_59(F, c, __VA_ARGS__)
#define AG_EACH_61(F, c, x, ...) F(c, x) AG_EACH_60(F, c, __VA_ARGS__)
#define AG_EACH_62(F, c, x, ...) F(c, x) AG_EACH_61(F, c, __VA_ARGS__)
#define AG_EACH_63(F, c, x, ...) F(c, x) AG_EACH_62(F, c, __VA_ARGS__)
#define AG_EACH_64(F, c, x, ...) F(c, x) AG_EACH_63(F, c, __VA_ARGS__)

#endif
