; Installs for the current user alone, so it never asks for elevation. windows.py supplies the ${SETTINGS}.

Target ${TARGET}
Name "Poolwise"
OutFile "${OUTPUT}"
RequestExecutionLevel user
ManifestDPIAware true
; LZMA is smaller, but takes minutes to pack.
SetCompressor zlib
AllowSkipFiles off
BrandingText "Poolwise ${VERSION}"

!define PROGRAM "Poolwise.exe"
!define CONSOLE_PROGRAM "poolwise-cli.exe"
!define UNINSTALLER "Uninstall Poolwise.exe"
!define SHORTCUT "$SMPROGRAMS\Poolwise.lnk"
!define CLASSES_KEY "Software\Classes"
!define APPS_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\Poolwise"

; Exit statuses, as docs/installing.md lists them. NSIS itself uses 1 and 2.
!define EXIT_RUNNING 3
!define EXIT_FOLDER 4
!define EXIT_WINDOWS 5

InstallDir "$LOCALAPPDATA\Programs\Poolwise"
InstallDirRegKey HKCU "${APPS_KEY}" "InstallLocation"

VIProductVersion "${NUMERIC_VERSION}"
VIAddVersionKey "ProductName" "Poolwise"
VIAddVersionKey "ProductVersion" "${VERSION}"
VIAddVersionKey "FileDescription" "Poolwise Setup"
VIAddVersionKey "FileVersion" "${VERSION}"
VIAddVersionKey "CompanyName" "${PUBLISHER}"
VIAddVersionKey "LegalCopyright" "${PUBLISHER}"

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include WordFunc.nsh
!include x64.nsh

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${SIDEBAR}"
!define MUI_DIRECTORYPAGE_TEXT_TOP "Poolwise will be installed for you alone, which needs no administrator rights. \
    It replaces any earlier version, and your own files stay as they are."
!define MUI_FINISHPAGE_TEXT "Poolwise is installed. You will find it in the Start menu."
!define MUI_FINISHPAGE_RUN "$INSTDIR\${PROGRAM}"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "Poolwise will be removed. Your data, projects and exports will stay."
!insertmacro MUI_PAGE_DIRECTORY
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE "English"

!macro GiveUp STATUS MESSAGE
    MessageBox MB_OK|MB_ICONSTOP "${MESSAGE}" /SD IDOK
    SetErrorLevel ${STATUS}
    Quit
!macroend

; Windows refuses to open a running program for writing.
!macro RequireClosed FILE
    ${DoWhile} ${FileExists} "${FILE}"
        ClearErrors
        FileOpen $0 "${FILE}" a
        ${IfNot} ${Errors}
            FileClose $0
            ${Break}
        ${EndIf}
        ${If} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
            "Poolwise is running. Close it, then choose Retry." /SD IDCANCEL IDCANCEL`
            SetErrorLevel ${EXIT_RUNNING}
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro RequirePoolwiseClosed FOLDER
    !insertmacro RequireClosed "${FOLDER}\${PROGRAM}"
    !insertmacro RequireClosed "${FOLDER}\${CONSOLE_PROGRAM}"
!macroend

!macro AddFileType EXTENSION TYPE DESCRIPTION
    WriteRegStr HKCU "${CLASSES_KEY}\${EXTENSION}" "" "${TYPE}"
    WriteRegStr HKCU "${CLASSES_KEY}\${TYPE}" "" "${DESCRIPTION}"
    WriteRegStr HKCU "${CLASSES_KEY}\${TYPE}\DefaultIcon" "" "$INSTDIR\${PROGRAM},0"
    WriteRegStr HKCU "${CLASSES_KEY}\${TYPE}\shell\open\command" "" '"$INSTDIR\${PROGRAM}" "%1"'
!macroend

; An extension that another program has since taken is left to it.
!macro RemoveFileType EXTENSION TYPE
    ReadRegStr $0 HKCU "${CLASSES_KEY}\${EXTENSION}" ""
    ${If} $0 == "${TYPE}"
        DeleteRegKey HKCU "${CLASSES_KEY}\${EXTENSION}"
    ${EndIf}
    DeleteRegKey HKCU "${CLASSES_KEY}\${TYPE}"
!macroend

!macro AnnounceFileTypes
    System::Call "shell32::SHChangeNotify(i 0x08000000, i 0, p 0, p 0)" ; SHCNE_ASSOCCHANGED
!macroend

Function .onInit
    ${IfNot} ${AtLeastBuild} 17763
    ${OrIfNot} ${RunningX64}
        !insertmacro GiveUp ${EXIT_WINDOWS} "Poolwise needs 64-bit Windows 10 (version 1809) or later."
    ${EndIf}
    Call RequireRequestedFolder
FunctionEnd

; Given a /D that is no possible folder, NSIS would install somewhere else without a word.
Function RequireRequestedFolder
    System::Call "kernel32::GetCommandLine() t .r0"
    ClearErrors
    ${WordFind} $0 " /D=" "E+1}" $1
    ${IfNot} ${Errors}
        StrCpy $2 $INSTDIR
        StrCpy $INSTDIR $1 ; This tidies the path as NSIS did.
        ${If} $INSTDIR != $2
            !insertmacro GiveUp ${EXIT_FOLDER} "$1 is not the full path of a folder."
        ${EndIf}
    ${EndIf}
FunctionEnd

Function RequireWritableFolder
    ClearErrors
    CreateDirectory "$INSTDIR"
    GetTempFileName $0 "$INSTDIR"
    ${If} ${Errors}
        !insertmacro GiveUp ${EXIT_FOLDER} "You cannot write to $INSTDIR. Run Setup again and choose another folder."
    ${EndIf}
    Delete $0
FunctionEnd

; Only its own uninstaller knows which files an earlier version has. One left behind could be loaded by this one.
Function RemoveEarlierVersion
    ReadRegStr $1 HKCU "${APPS_KEY}" "InstallLocation"
    ${If} $1 != ""
    ${AndIf} ${FileExists} "$1\${UNINSTALLER}"
        !insertmacro RequirePoolwiseClosed "$1"
        DetailPrint "Removing the earlier version"
        ClearErrors
        ; With _?= it runs in place, so that it can be waited for, but then it cannot delete itself.
        ExecWait '"$1\${UNINSTALLER}" /S _?=$1' $0
        ${If} ${Errors}
        ${OrIf} $0 <> 0
            !insertmacro GiveUp 2 "The earlier version in $1 could not be removed."
        ${EndIf}
        Delete "$1\${UNINSTALLER}"
        RMDir "$1"
    ${EndIf}
FunctionEnd

Section "Install"
    Call RequireWritableFolder
    !insertmacro RequirePoolwiseClosed "$INSTDIR"
    Call RemoveEarlierVersion

    ; The uninstaller comes first, so that an interrupted installation can still be removed.
    SetOutPath "$INSTDIR"
    WriteUninstaller "$INSTDIR\${UNINSTALLER}"
    WriteRegStr HKCU "${APPS_KEY}" "DisplayName" "Poolwise"
    WriteRegStr HKCU "${APPS_KEY}" "DisplayVersion" "${VERSION}"
    WriteRegStr HKCU "${APPS_KEY}" "DisplayIcon" "$INSTDIR\${PROGRAM}"
    WriteRegStr HKCU "${APPS_KEY}" "Publisher" "${PUBLISHER}"
    WriteRegStr HKCU "${APPS_KEY}" "InstallLocation" "$INSTDIR"
    WriteRegStr HKCU "${APPS_KEY}" "UninstallString" '"$INSTDIR\${UNINSTALLER}"'
    WriteRegStr HKCU "${APPS_KEY}" "QuietUninstallString" '"$INSTDIR\${UNINSTALLER}" /S'
    WriteRegDWORD HKCU "${APPS_KEY}" "EstimatedSize" ${SIZE_KIB}
    WriteRegDWORD HKCU "${APPS_KEY}" "NoModify" 1
    WriteRegDWORD HKCU "${APPS_KEY}" "NoRepair" 1

    File /r "${FILES}"

    !insertmacro AddFileType ".poolwise" "Poolwise.Project" "Poolwise project"
    !insertmacro AddFileType ".poolwise-model" "Poolwise.Model" "Poolwise model"
    !insertmacro AnnounceFileTypes

    ; This becomes the shortcut's working folder, where file dialogs start.
    SetOutPath "$DOCUMENTS"
    CreateShortcut "${SHORTCUT}" "$INSTDIR\${PROGRAM}"
SectionEnd

Section "Uninstall"
    !insertmacro RequirePoolwiseClosed "$INSTDIR"

    ; Files go by name, never a folder at a time: the user may keep their own among them.
    !include "${REMOVALS}"
    Delete "$INSTDIR\${UNINSTALLER}"
    SetOutPath "$TEMP"
    RMDir "$INSTDIR"
    Delete "${SHORTCUT}"

    !insertmacro RemoveFileType ".poolwise" "Poolwise.Project"
    !insertmacro RemoveFileType ".poolwise-model" "Poolwise.Model"
    DeleteRegKey HKCU "${APPS_KEY}"
    !insertmacro AnnounceFileTypes
SectionEnd
