; The Windows installer. installer.py compiles it, and defines the names in capitals.

; Debian's NSIS can make a 64-bit installer, which runs in any Wine. NSIS for Windows cannot.
!if /FileExists "${NSISDIR}/Stubs/zlib-amd64-unicode"
    Target amd64-unicode
!else
    Target x86-unicode
!endif
ManifestDPIAware true
RequestExecutionLevel user
Name "${NAME}"
OutFile "${OUTPUT}"
BrandingText "${NAME} ${VERSION}"
; A failed write must stop the installation, not leave a part out.
AllowSkipFiles off

!include FileFunc.nsh
!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include WordFunc.nsh
!include x64.nsh
; The macros InstallFiles and RemoveFiles, which name each file of this version.
!include /CHARSET=UTF8 "${FILE_LIST}"

!define PROGRAM "$INSTDIR\${NAME}.exe"
!define UNINSTALLER "Uninstall.exe"
!define FILE_TYPE "${NAME}.Project"
!define SUFFIX_KEY "Software\Classes\${SUFFIX}"
!define TYPE_KEY "Software\Classes\${FILE_TYPE}"
!define APP_KEY "Software\Microsoft\Windows\CurrentVersion\Uninstall\${NAME}"

VIProductVersion "${VERSION_NUMBERS}"
VIAddVersionKey FileDescription "${NAME} installer"
VIAddVersionKey FileVersion "${VERSION}"
VIAddVersionKey LegalCopyright ""
VIAddVersionKey ProductName "${NAME}"

!define MUI_ICON "${ICON}"
!define MUI_UNICON "${ICON}"
!define MUI_WELCOMEFINISHPAGE_BITMAP "${SIDE_PICTURE}"
!define MUI_WELCOMEPAGE_TITLE "Install ${NAME} ${VERSION}"
!define MUI_WELCOMEPAGE_TEXT "${SUMMARY}.$\n$\n\
    ${NAME} goes into the Start menu, and a double-click will open its projects. \
    An older copy is replaced. Your projects and settings stay as they are.$\n$\n\
    It is installed in $INSTDIR."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!define MUI_FINISHPAGE_TITLE "${NAME} is ready"
!define MUI_FINISHPAGE_TEXT "You will find it in the Start menu."
!define MUI_FINISHPAGE_RUN "${PROGRAM}"
!define MUI_FINISHPAGE_RUN_TEXT "&Open ${NAME} now"
!insertmacro MUI_PAGE_FINISH
!define MUI_UNCONFIRMPAGE_TEXT_TOP "${NAME} will be removed. Your projects and settings stay."
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

!macro Fail message
    MessageBox MB_OK|MB_ICONSTOP "${message}" /SD IDOK
    SetErrorLevel 2
    Quit
!macroend

; Windows does not let a running program be opened for writing.
!macro RequireClosed program
    ${DoWhile} ${FileExists} "${program}"
        ClearErrors
        FileOpen $R0 "${program}" a
        ${IfNot} ${Errors}
            FileClose $R0
            ${Break}
        ${EndIf}
        ${IfNot} ${Cmd} `MessageBox MB_RETRYCANCEL|MB_ICONEXCLAMATION \
            "${NAME} is open, or only an administrator may change it.$\n$\n\
            Save your work, close ${NAME} and choose Retry." /SD IDCANCEL IDRETRY`
            SetErrorLevel 3
            Quit
        ${EndIf}
    ${Loop}
!macroend

!macro RequireBothClosed folder
    !insertmacro RequireClosed "${folder}\${NAME}.exe"
    !insertmacro RequireClosed "${folder}\${NAME}.com"
!macroend

!macro RemoveCopy folder
    ${If} ${FileExists} "${folder}\${UNINSTALLER}"
        !insertmacro RequireBothClosed "${folder}"
        DetailPrint "Removing the older copy"
        ; With _?= the uninstaller runs in place, so it can be waited for but cannot delete itself.
        ExecWait '"${folder}\${UNINSTALLER}" /S _?=${folder}'
        Delete "${folder}\${UNINSTALLER}"
        RMDir "${folder}"
    ${EndIf}
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
    ${OrIfNot} ${RunningX64}
        !insertmacro Fail "${NAME} needs 64-bit Windows 10 or later."
    ${EndIf}
    SetRegView 64
    StrCpy $1 "$LOCALAPPDATA\Programs\${NAME}"
    ${GetParameters} $0
    ClearErrors
    ${GetOptions} $0 "/ALLUSERS" $0
    ${IfNot} ${Errors}
        UserInfo::GetAccountType
        Pop $0
        ${If} $0 != "Admin"
            !insertmacro Fail "Only an administrator can install ${NAME} for all users."
        ${EndIf}
        SetShellVarContext all
        StrCpy $1 "$PROGRAMFILES64\${NAME}"
    ${EndIf}
    ; The folder is that of /D=, or else that of the older copy, or else the usual one.
    ${If} $INSTDIR == ""
        ReadRegStr $INSTDIR SHCTX "${APP_KEY}" InstallLocation
    ${EndIf}
    ${If} $INSTDIR == ""
        StrCpy $INSTDIR $1
    ${EndIf}
FunctionEnd

Section
    ; Before the older copy goes, make sure that the new one can be written.
    !insertmacro RequireBothClosed $INSTDIR
    ClearErrors
    CreateDirectory $INSTDIR
    GetTempFileName $0 $INSTDIR
    ${If} ${Errors}
        !insertmacro Fail "The folder $INSTDIR cannot be written to."
    ${EndIf}
    Delete $0
    ReadRegStr $1 SHCTX "${APP_KEY}" InstallLocation
    ${If} $1 != ""
        !insertmacro RemoveCopy $1
    ${EndIf}

    ; The uninstaller comes first, so that an interrupted installation can be removed.
    SetOutPath $INSTDIR
    WriteUninstaller "$INSTDIR\${UNINSTALLER}"
    WriteRegStr SHCTX "${APP_KEY}" DisplayName "${NAME}"
    WriteRegStr SHCTX "${APP_KEY}" DisplayVersion "${VERSION}"
    WriteRegStr SHCTX "${APP_KEY}" DisplayIcon "${PROGRAM}"
    WriteRegStr SHCTX "${APP_KEY}" InstallLocation $INSTDIR
    WriteRegStr SHCTX "${APP_KEY}" UninstallString '"$INSTDIR\${UNINSTALLER}"'
    WriteRegStr SHCTX "${APP_KEY}" QuietUninstallString '"$INSTDIR\${UNINSTALLER}" /S'
    WriteRegDWORD SHCTX "${APP_KEY}" EstimatedSize ${KILOBYTES}
    WriteRegDWORD SHCTX "${APP_KEY}" NoModify 1
    WriteRegDWORD SHCTX "${APP_KEY}" NoRepair 1
    !insertmacro InstallFiles

    ; The program starts in the user's Documents, so that nothing is saved among its own files.
    SetOutPath $DOCUMENTS
    CreateShortcut "$SMPROGRAMS\${NAME}.lnk" "${PROGRAM}" "" "" 0 SW_SHOWNORMAL "" "${SUMMARY}"
    ; Explorer reads %1, %L and the like as placeholders, and %% as a percent sign.
    ${WordReplace} "${PROGRAM}" "%" "%%" "+" $0
    WriteRegStr SHCTX "${TYPE_KEY}" "" "${PROJECT_KIND}"
    WriteRegStr SHCTX "${TYPE_KEY}\DefaultIcon" "" "${PROGRAM},0"
    WriteRegStr SHCTX "${TYPE_KEY}\shell\open\command" "" '"$0" "%1"'
    WriteRegStr SHCTX "${SUFFIX_KEY}" "" "${FILE_TYPE}"
    ${RefreshShellIcons}
SectionEnd

Function un.onInit
    SetRegView 64
    ReadRegStr $0 HKLM "${APP_KEY}" InstallLocation
    ${If} $0 == $INSTDIR
        SetShellVarContext all
    ${EndIf}
FunctionEnd

Section Uninstall
    !insertmacro RequireBothClosed $INSTDIR
    ; Only files that were installed are deleted, and only folders that are then empty.
    !insertmacro RemoveFiles
    Delete "$INSTDIR\${UNINSTALLER}"
    RMDir $INSTDIR

    ; The entries may belong to a copy in another folder.
    ReadRegStr $0 SHCTX "${APP_KEY}" InstallLocation
    ${If} $0 == $INSTDIR
        Delete "$SMPROGRAMS\${NAME}.lnk"
        DeleteRegKey SHCTX "${APP_KEY}"
        DeleteRegKey SHCTX "${TYPE_KEY}"
        ReadRegStr $0 SHCTX "${SUFFIX_KEY}" ""
        ${If} $0 == "${FILE_TYPE}"
            DeleteRegValue SHCTX "${SUFFIX_KEY}" ""
            DeleteRegKey /ifempty SHCTX "${SUFFIX_KEY}"
        ${EndIf}
        ${RefreshShellIcons}
    ${EndIf}
SectionEnd
