"""Small submissions in both of EDGAR's dialects."""

ACCESSION = "0009900001-24-000001"


def _document(form, text):
    body = f"<html><body><p><b>Item 8.01 Other Events.</b></p><p>{text}</p></body></html>"
    return f"<DOCUMENT>\n<TYPE>{form}\n<SEQUENCE>1\n<FILENAME>report.htm\n<TEXT>\n{body}\n</TEXT>\n</DOCUMENT>\n"


def txt(text="The archive's copy.", accession=ACCESSION, cik=9900001, changed="20240301"):
    return (
        f"<SEC-DOCUMENT>{accession}.txt : 20240301\n<SEC-HEADER>{accession}.hdr.sgml : 20240301\n"
        f"<ACCEPTANCE-DATETIME>20240301163000\nACCESSION NUMBER:\t\t{accession}\nCONFORMED SUBMISSION TYPE:\t8-K\n"
        f"FILED AS OF DATE:\t\t20240301\nDATE AS OF CHANGE:\t\t{changed}\n\nFILER:\n\n\tCOMPANY DATA:\t\n"
        f"\t\tCOMPANY CONFORMED NAME:\t\t\tINVENTED CO\n\t\tCENTRAL INDEX KEY:\t\t\t{cik:010}\n</SEC-HEADER>\n"
        f"{_document('8-K', text)}</SEC-DOCUMENT>\n"
    ).encode()


def _tagged(marks, form, cik, documents):
    return (
        f"<SUBMISSION>\n{marks}<ACCESSION-NUMBER>{ACCESSION}\n<TYPE>{form}\n<FILING-DATE>20240301\n<FILER>\n"
        f"<COMPANY-DATA>\n<CONFORMED-NAME>INVENTED CO\n<CIK>{cik:010}\n</COMPANY-DATA>\n</FILER>\n"
        f"{documents}</SUBMISSION>\n"
    ).encode()


def nc(text="The feed's copy."):
    return _tagged("", "8-K", 9900001, _document("8-K", text))


def correction(day="20240305", form="8-K/A", cik=9900001, deletion=False):
    marks = f"<CORRECTION>\n<TIMESTAMP>{day}:120000\n" + "<DELETION>\n" * deletion
    return _tagged(marks, form, cik, f"<DOCUMENT>\n<TYPE>{form}\n<SEQUENCE>1\n</DOCUMENT>\n")
