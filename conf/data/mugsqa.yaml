name: mugsqa
root: ??? # holds mos_main.xlsx, main/ and reference/
part: main # or additional
